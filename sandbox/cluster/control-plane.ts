import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { OIDC_ISSUER, SERVICE_CIDR } from "../aws/identifiers";
import { Daemon } from "../programs/daemon";
import type { KubernetesPrograms } from "../programs/kubernetes";
import { freePort, onFreePort } from "../programs/ports";
import { KubeApi, type Credentials } from "./api";

type Flags = Readonly<Record<string, string | number | boolean>>;
type Program = keyof KubernetesPrograms;

const CONTROLLERS = [
  ...["deployment", "replicaset", "statefulset", "daemonset", "job", "disruption"],
  ...["persistentvolume-binder", "attachdetach", "pvc-protection", "pv-protection"],
  ...["nodelifecycle", "taint-eviction-controller"],
  ...["serviceaccount", "namespace", "garbagecollector", "podgc"],
];

/** etcd, the API server and the workload controllers, on loopback. Their data is deleted when they stop. */
export class ControlPlane {
  /** Resolves with the reason when a program exits unexpectedly. */
  readonly crashed: Promise<Error>;
  /** Known once `start` has resolved. */
  etcdUrl = "";
  private reportCrash: (reason: Error) => void = () => undefined;
  private readonly daemons = new Map<Program, Daemon>();
  private readonly token = randomUUID();
  private readonly stateDir: string;
  private apiPort = 0;
  private restarting: Promise<void> | undefined;

  constructor(
    private readonly programs: KubernetesPrograms,
    private readonly dir: string,
  ) {
    this.stateDir = join(dir, "control-plane-state");
    this.crashed = new Promise((resolve) => (this.reportCrash = resolve));
  }

  /** Starts etcd and the API server, and returns an administrator's credentials. */
  async start(): Promise<Credentials> {
    rmSync(this.stateDir, { recursive: true, force: true });
    mkdirSync(this.stateDir, { mode: 0o700 });
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileSync(this.statePath("service-accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
    writeFileSync(this.statePath("tokens.csv"), `${this.token},admin,admin,system:masters\n`);
    await onFreePort((port) => this.startEtcd(port));
    await onFreePort((port) => this.startApiServer(port));
    return this.credentials();
  }

  /** Starts the controller manager and the scheduler, which turn workloads into pods on nodes. */
  startControllers(kubeconfig: string): void {
    const common = { kubeconfig, "secure-port": 0, "leader-elect": false, "kube-api-qps": 500, "kube-api-burst": 1000 };
    const controllerManager = this.launch("kube-controller-manager", {
      ...common,
      controllers: CONTROLLERS.join(),
      // With the usual 50 seconds, a busy machine could make healthy nodes NotReady.
      "node-monitor-grace-period": "10m",
      // This is how soon it notices that a terminated node's VolumeAttachment is gone.
      "attach-detach-reconcile-sync-period": "3s",
      // The attach-detach controller creates this folder, which is under /usr by default.
      "flex-volume-plugin-dir": this.statePath("volume-plugins"),
    });
    this.supervise("kube-controller-manager", controllerManager);
    this.supervise("kube-scheduler", this.launch("kube-scheduler", common));
  }

  /** Kills the API server and starts it again at the same address. Resolves when it is ready. */
  async restartApiServer(): Promise<void> {
    this.restarting ??= this.kill("kube-apiserver")
      .then(() => this.startApiServer(this.apiPort))
      .finally(() => (this.restarting = undefined));
    return this.restarting;
  }

  async stop(): Promise<void> {
    await Promise.allSettled([this.restarting]);
    await Promise.all([...this.daemons.keys()].map((program) => this.kill(program)));
    rmSync(this.stateDir, { recursive: true, force: true });
  }

  private async startEtcd(port: number): Promise<void> {
    this.etcdUrl = `http://127.0.0.1:${port}`;
    const peerUrl = `http://127.0.0.1:${await freePort()}`;
    const name = randomUUID();
    const etcd = this.launch("etcd", {
      name,
      "data-dir": this.statePath(name),
      "listen-client-urls": this.etcdUrl,
      "advertise-client-urls": this.etcdUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": `${name}=${peerUrl}`,
      "unsafe-no-fsync": true,
    });
    // Check the member's name, because after a port conflict another sandbox's etcd would answer.
    await etcd.waitUntil(async () => {
      const options = { method: "POST", body: "{}", reset: true, headersTimeout: 5000 } as const;
      const { body } = await request(`${this.etcdUrl}/v3/cluster/member/list`, options);
      return (await body.text()).includes(name);
    });
    this.supervise("etcd", etcd);
  }

  private async startApiServer(port: number): Promise<void> {
    this.apiPort = port;
    const apiServer = this.launch("kube-apiserver", {
      "etcd-servers": this.etcdUrl,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "cert-dir": this.stateDir,
      "endpoint-reconciler-type": "none",
      "authorization-mode": "RBAC",
      "token-auth-file": this.statePath("tokens.csv"),
      "service-account-issuer": OIDC_ISSUER,
      "service-account-key-file": this.statePath("service-accounts.key"),
      "service-account-signing-key-file": this.statePath("service-accounts.key"),
      "service-cluster-ip-range": SERVICE_CIDR,
      "disable-admission-plugins": "TaintNodesByCondition",
      "enable-priority-and-fairness": false,
      profiling: false,
    });
    await apiServer.waitUntil(async () => {
      const api = new KubeApi(this.credentials());
      return api.isReady().finally(() => api.close());
    });
    this.supervise("kube-apiserver", apiServer);
  }

  private credentials(): Credentials {
    // The API server signs its own certificate, and appends the CA certificate to the same file.
    const chain = readFileSync(this.statePath("apiserver.crt"), "utf8");
    const authority = chain.slice(chain.lastIndexOf("-----BEGIN CERTIFICATE-----"));
    return {
      endpoint: `https://127.0.0.1:${this.apiPort}`,
      certificateAuthority: Buffer.from(authority).toString("base64"),
      token: this.token,
    };
  }

  private launch(program: Program, flags: Flags): Daemon {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    // The user's own ETCD_* settings would conflict with the flags. Before 3.5, etcd needs an opt-in to run on Arm.
    const env = process.arch === "arm64" ? { ETCD_UNSUPPORTED_ARCH: "arm64" } : {};
    const daemon = new Daemon([this.programs[program], ...args], join(this.dir, `${program}.log`), env);
    this.daemons.set(program, daemon);
    return daemon;
  }

  private supervise(program: Program, daemon: Daemon): void {
    void daemon.exited.then(() => {
      if (this.daemons.get(program) === daemon) this.reportCrash(daemon.failure("exited"));
    });
  }

  private async kill(program: Program): Promise<void> {
    const daemon = this.daemons.get(program);
    this.daemons.delete(program);
    await daemon?.kill();
  }

  private statePath(file: string): string {
    return join(this.stateDir, file);
  }
}
