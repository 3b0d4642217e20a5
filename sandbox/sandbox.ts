import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Autoscaler } from "./autoscaler/autoscaler";
import { autoscalerControls } from "./autoscaler/controls";
import { instanceTypes } from "./aws/ec2/instance-types";
import { startSimulator, type Simulator } from "./aws/simulator";
import { projectPath } from "./checkout";
import { KubeApi, type Credentials } from "./cluster/api";
import { ControlPlane } from "./cluster/control-plane";
import { EbsCsiDriver } from "./cluster/ebs-csi-driver";
import { installCrdAndRbac } from "./cluster/install";
import { readKubeconfig, writeKubeconfig } from "./cluster/kubeconfig";
import { environmentFor, processEnvironment, type Environment } from "./environment";
import { kubeletControls } from "./kubelet-controls";
import { Kubelets } from "./kubelet/kubelets";
import { defaultTimes } from "./kubelet/times";
import type { ClusterAccess } from "./machines";
import { kubernetesPrograms } from "./programs/kubernetes";
import { outputOf } from "./programs/run";
import { installRoles } from "./roles";

const OPERATOR_NAMESPACE = "ig-operator-system";

export interface SandboxOptions {
  /** The absolute path of the folder for the kubeconfigs and the logs. */
  readonly dir: string;
  /** False leaves out the scheduler, the controller manager, volumes and heartbeats. */
  readonly workloads?: boolean;
  /** True adds the model of cluster-autoscaler. */
  readonly autoscaler?: boolean;
  /** The folder whose `crd`, `admission`, `rbac` and `iam` are installed. The default is this checkout's `config`. */
  readonly configDir?: string;
  /** The kubeconfig of a running `ControlPlane` to use. Its API server is then neither started nor restarted here. */
  readonly sharedKubeconfig?: string;
}

export interface Sandbox {
  readonly dir: string;
  readonly env: Environment;
  /** A client with an administrator's rights. */
  readonly api: KubeApi;
  /** Resolves with the reason if a program of the control plane exits unexpectedly. */
  readonly crashed: Promise<Error>;
  kubectl(...args: string[]): Promise<string>;
  stop(): Promise<void>;
}

type Cleanup = () => Promise<void> | void;

/** Starts a cluster with the CRD and RBAC applied, and a simulated AWS account. `Operator.start` adds the operator. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const cleanups: Cleanup[] = [];
  const stop = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    return { ...(await startComponents(options, (cleanup) => cleanups.push(cleanup))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function startComponents(
  {
    dir,
    workloads = true,
    autoscaler: hasAutoscaler,
    configDir = projectPath("config"),
    sharedKubeconfig,
  }: SandboxOptions,
  onStop: (cleanup: Cleanup) => void,
): Promise<Omit<Sandbox, "stop">> {
  onStop(lockFolder(dir));
  const programs = await kubernetesPrograms();
  mkdirSync(join(dir, "bin"), { recursive: true });
  rmSync(join(dir, "bin/kubectl"), { force: true });
  symlinkSync(programs.kubectl, join(dir, "bin/kubectl"));

  const controlPlane = new ControlPlane(programs, dir);
  onStop(() => controlPlane.stop());
  const admin = sharedKubeconfig ? readKubeconfig(sharedKubeconfig) : await controlPlane.start();
  const api = new KubeApi(admin);
  onStop(() => api.close());

  const times = defaultTimes(workloads);
  const csiDriver = new EbsCsiDriver(new KubeApi(admin), () => times.volumeDetachMs);
  onStop(() => csiDriver.stop());
  if (workloads) await csiDriver.start();
  const access = (): ClusterAccess => simulator.access;
  const kubelets = new Kubelets({ api: new KubeApi(admin), times, csiDriver, instanceTypes, access });
  onStop(() => kubelets.stop());
  const simulator: Simulator = await startSimulator({
    machines: kubelets,
    cluster: { endpoint: admin.endpoint, certificateAuthority: admin.certificateAuthority },
    controls: {
      ...kubeletControls(kubelets),
      ...autoscalerControls(() => autoscaler),
      ...(!sharedKubeconfig && { "POST restart-api-server": () => controlPlane.restartApiServer() }),
    },
  });
  onStop(() => simulator.stop());
  installRoles(simulator.account, configDir);
  const autoscaler = hasAutoscaler ? await startAutoscaler(admin, simulator.url) : undefined;
  onStop(() => autoscaler?.stop());

  const env = environmentFor(dir, simulator.url);
  const kubectl = (...args: string[]): Promise<string> =>
    outputOf(programs.kubectl, args, { env: processEnvironment(env) });
  writeKubeconfig(env.KUBECONFIG, admin);
  if (workloads) controlPlane.startControllers(env.KUBECONFIG);

  await installCrdAndRbac(kubectl, configDir);
  writeKubeconfig(
    env.OPERATOR_KUBECONFIG,
    await serviceAccountCredentials(api, admin, "ig-operator"),
    OPERATOR_NAMESPACE,
  );
  writeKubeconfig(
    env.ADVISOR_KUBECONFIG,
    await serviceAccountCredentials(api, admin, "ig-advisor"),
    OPERATOR_NAMESPACE,
  );
  return { dir, env, api, kubectl, crashed: controlPlane.crashed };
}

/** The model is loaded only when it is wanted, because the AWS SDK would slow every sandbox's start. */
async function startAutoscaler(admin: Credentials, awsEndpoint: string): Promise<Autoscaler> {
  const { Autoscaler } = await import("./autoscaler/autoscaler");
  return new Autoscaler(new KubeApi(admin), awsEndpoint);
}

/** Two sandboxes in one folder would overwrite each other's state. Returns the function that releases the lock. */
function lockFolder(dir: string): Cleanup {
  const pidFile = join(dir, "sandbox.pid");
  const owner = existsSync(pidFile) ? Number(readFileSync(pidFile, "utf8")) : 0;
  if (owner && owner !== process.pid && isAlive(owner)) {
    throw new Error(`A sandbox (process ${owner}) is running in ${dir}. Stop it, or choose another --dir.`);
  }
  const removeEnvironmentFile = (): void => rmSync(join(dir, "env"), { force: true });
  mkdirSync(dir, { recursive: true });
  writeFileSync(pidFile, String(process.pid));
  removeEnvironmentFile();
  return () => {
    removeEnvironmentFile();
    rmSync(pidFile, { force: true });
  };
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function serviceAccountCredentials(
  api: KubeApi,
  admin: Credentials,
  serviceAccount: string,
): Promise<Credentials> {
  const { status } = await api.send<{ status: { token: string } }>(
    "POST",
    `/api/v1/namespaces/${OPERATOR_NAMESPACE}/serviceaccounts/${serviceAccount}/token`,
    { spec: { expirationSeconds: 365 * 24 * 3600 } },
  );
  return { ...admin, token: status.token };
}
