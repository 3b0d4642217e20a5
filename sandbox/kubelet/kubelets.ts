import { setTimeout as sleep } from "node:timers/promises";
import type { KubeApi } from "../cluster/api";
import type { EbsCsiDriver } from "../cluster/ebs-csi-driver";
import type { ClusterAccess, Hardware, Machine, Machines, ShutdownCause, UndrainedNode } from "../machines";
import { readRoleMappings, authorisationError, type RoleMappings } from "./authorisation";
import { boot } from "./boot";
import type { KubeletContext } from "./context";
import { nodeFor } from "./node";
import { Pods } from "./pods";
import { RegisteredNode } from "./registered-node";
import { Rules } from "./rules";
import type { Times } from "./times";
import type { KubeletSettings } from "./user-data/bootstrap";

const RETRY_MS = 250;

interface Kubelet {
  readonly machine: Machine;
  warming: boolean;
  /** Why the machine has not joined the cluster. It is undefined once its Node exists. */
  notJoinedReason: string | undefined;
  /** It is undefined until the kubelet starts to register. */
  node?: RegisteredNode;
}

interface ConfigMap {
  readonly data?: { readonly mapRoles?: string };
}

interface KubeletsOptions {
  readonly api: KubeApi;
  readonly times: Times;
  readonly csiDriver: EbsCsiDriver;
  readonly instanceTypes: ReadonlyMap<string, Hardware>;
  /** This is a function because the account is constructed after the kubelets. */
  readonly access: () => ClusterAccess;
}

/** Simulates the kubelet of every machine. They share their watches, so one at rest costs only its heartbeats. */
export class Kubelets implements Machines {
  private readonly running = new Map<string, Kubelet>();
  private readonly undrainedNodes: UndrainedNode[] = [];
  private readonly pods: Pods;
  private readonly context: KubeletContext;
  private roleMappings: RoleMappings = [];
  private stopped = false;

  constructor(private readonly options: KubeletsOptions) {
    const { api, times, csiDriver } = options;
    this.context = { api, times, rules: new Rules(), inBackground: (work) => this.inBackground(work) };
    this.pods = new Pods(this.context, csiDriver);
    csiDriver.onAttached = (node) => this.pods.syncNode(node);
    const updateRoleMappings = (awsAuth?: ConfigMap): void => {
      this.roleMappings = readRoleMappings(awsAuth?.data?.mapRoles);
    };
    void api.follow("/api/v1/pods", "spec.nodeName!=", this.pods);
    void api.follow<ConfigMap>("/api/v1/namespaces/kube-system/configmaps", "metadata.name=aws-auth", {
      listed: ([awsAuth]) => updateRoleMappings(awsAuth),
      changed: updateRoleMappings,
      deleted: () => updateRoleMappings(),
    });
  }

  boot(machine: Machine): void {
    const kubelet: Kubelet = { machine, warming: machine.warming, notJoinedReason: "It is booting" };
    this.running.set(machine.instanceId, kubelet);
    this.join(kubelet).catch((error: Error) => (kubelet.notJoinedReason = error.message));
  }

  enterService(instanceId: string): void {
    const kubelet = this.running.get(instanceId);
    if (kubelet) kubelet.warming = false;
  }

  shutDown(instanceId: string, cause: ShutdownCause): void {
    const kubelet = this.running.get(instanceId);
    this.running.delete(instanceId);
    if (!kubelet?.node) return;
    const { privateDnsName: node, scalingGroupName } = kubelet.machine;
    const pods = this.pods.stopNode(node);
    const times = { joinedAt: kubelet.node.joinedAt, shutDownAt: Date.now() };
    if (pods.length > 0) this.undrainedNodes.push({ instanceId, node, scalingGroupName, cause, pods, ...times });
    this.options.csiDriver.nodeTerminated(node);
    this.inBackground(kubelet.node.shutDown().then(() => this.pods.garbageCollect(node)));
  }

  undrained(): readonly UndrainedNode[] {
    return this.undrainedNodes;
  }

  notJoined(): Readonly<Record<string, string>> {
    return Object.fromEntries(
      [...this.running].flatMap(([id, { notJoinedReason }]) => (notJoinedReason ? [[id, notJoinedReason]] : [])),
    );
  }

  nodeOf(instanceId: string): RegisteredNode | undefined {
    return this.running.get(instanceId)?.node;
  }

  /** Changes the times or the rules, and applies them to the nodes and pods that exist. */
  configure<Result>(change: (settings: Pick<KubeletContext, "times" | "rules">) => Result): Result {
    const result = change(this.context);
    for (const { node } of this.running.values()) {
      node?.applySettings();
      if (node) this.pods.syncNode(node.name);
    }
    return result;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    for (const { node } of this.running.values()) node?.stop();
    this.running.clear();
    await this.context.api.close();
  }

  private async join(kubelet: Kubelet): Promise<void> {
    const { machine } = kubelet;
    await sleep(this.context.times.bootMs, undefined, { ref: false });
    const bootstrap = await boot(machine, this.options.access().cluster());
    while (this.running.has(machine.instanceId)) {
      const notJoinedReason =
        kubelet.warming && bootstrap.waitsForService
          ? "It is waiting to leave the warm pool"
          : authorisationError(machine, this.options.access(), this.roleMappings);
      kubelet.notJoinedReason = notJoinedReason ?? "It is registering";
      if (!notJoinedReason) return this.register(kubelet, bootstrap.kubelet);
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }

  private async register(kubelet: Kubelet, settings: KubeletSettings): Promise<void> {
    const { machine } = kubelet;
    const hardware = this.options.instanceTypes.get(machine.instanceType);
    if (!hardware) throw new Error(`There is no instance type ${machine.instanceType}`);
    const syncPods = (): void => this.pods.syncNode(machine.privateDnsName);
    kubelet.node = new RegisteredNode(this.context, machine, settings.taints, syncPods);
    const registration = kubelet.node.register(nodeFor(machine, hardware, settings));
    this.pods.startNode(kubelet.node);
    await registration;
    kubelet.notJoinedReason = undefined;
  }

  private inBackground(work: Promise<unknown>): void {
    work.catch((error: Error) => {
      if (!this.stopped) console.error(`A simulated kubelet failed: ${error.message}`);
    });
  }
}
