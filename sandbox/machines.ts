/** The interfaces between the simulated AWS account and the simulated kubelets. Neither imports the other. */

export type OperatingSystem = "amazonlinux2023" | "amazonlinux2" | "bottlerocket" | "windows";

/** A running EC2 instance, as its kubelet sees it. */
export interface Machine {
  readonly instanceId: string;
  readonly scalingGroupName: string;
  readonly zone: string;
  readonly instanceType: string;
  readonly architecture: "x86_64" | "arm64";
  readonly privateDnsName: string;
  /** `joins` is false for a broken image, which never starts a kubelet. */
  readonly image: { readonly id: string; readonly os: OperatingSystem; readonly joins: boolean };
  /** The user data, already decoded from base64. */
  readonly userData: string;
  readonly roleArn: string | undefined;
  /** True if the instance was launched into a warm pool. */
  readonly warming: boolean;
}

/** What an instance type gives a node. */
export interface Hardware {
  readonly vCpus: number;
  readonly memoryMiB: number;
  readonly interfaces: number;
  readonly addressesPerInterface: number;
}

export type ShutdownCause =
  "terminate-call" | "scale-in" | "rebalance" | "replacement" | "hook-timeout" | "interruption" | "group-deleted";

/** A node that was shut down while it still had pods to evict. */
export interface UndrainedNode {
  readonly instanceId: string;
  readonly node: string;
  readonly scalingGroupName: string;
  readonly cause: ShutdownCause;
  readonly joinedAt: number;
  readonly shutDownAt: number;
  /** The `namespace/name` of each pod that a drain would have evicted. */
  readonly pods: readonly string[];
}

/** The account calls these methods as instances start and stop, and to build its report. */
export interface Machines {
  boot(machine: Machine): void;
  /** Called when a machine leaves the warm pool. */
  enterService(instanceId: string): void;
  shutDown(instanceId: string, cause: ShutdownCause): void;
  undrained(): readonly UndrainedNode[];
  /** For each running machine that has not joined the cluster, the reason, by instance id. */
  notJoined(): Readonly<Record<string, string>>;
}

/** The kubelets call these methods to decide whether a machine can join the cluster. */
export interface ClusterAccess {
  authenticationMode(): "CONFIG_MAP" | "API_AND_CONFIG_MAP" | "API";
  /** Returns the type of the role's access entry, or undefined if it has none that is in effect. */
  accessEntryType(roleArn: string): string | undefined;
  cluster(): { name: string; endpoint: string; certificateAuthority: string; serviceCidr: string };
}
