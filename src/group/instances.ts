import { type InstanceDetails, type Phase, phaseOf } from "../aws/instances";
import type { ScalingGroup, ScalingInstance } from "../aws/scaling-groups";
import type { DeletedNode } from "../kube/node-index";
import type { ClusterNode } from "../kube/nodes";

/** An instance of the group, with what Auto Scaling, EC2 and Kubernetes each say about it. */
export interface GroupInstance extends ScalingInstance {
  readonly phase: Phase;
  /** Undefined until EC2 lists the instance. */
  readonly details: InstanceDetails | undefined;
  readonly node: ClusterNode | undefined;
  /** Set if it has no Node, and is known to have had one. */
  readonly deletedNode?: DeletedNode | undefined;
  /** Set if it is in the scaling group that the group takes over from, to the name of that. */
  readonly oldScalingGroup?: string;
  /** The instance is in service and its Node is Ready. */
  readonly ready: boolean;
}

export function instancesOf(
  scalingGroup: ScalingGroup | undefined,
  detailsOf: (instanceId: string) => InstanceDetails | undefined,
  nodeOf: (instanceId: string) => ClusterNode | undefined,
): GroupInstance[] {
  return (scalingGroup?.instances ?? []).map((instance) => {
    const phase = phaseOf(instance.lifecycleState);
    const node = nodeOf(instance.id);
    const ready = phase === "in-service" && node?.ready === true;
    return { ...instance, phase, node, details: detailsOf(instance.id), ready };
  });
}

/** Whether an instance is in service, or on its way into service. */
export function isActive({ phase }: { readonly phase: Phase }): boolean {
  return phase === "in-service" || phase === "launching";
}

/** Whether AWS is terminating an instance, and waits for a lifecycle hook first. */
export function isHeldByHook({ lifecycleState }: GroupInstance): boolean {
  return lifecycleState.endsWith("Terminating:Wait");
}

/** Whether an instance's termination has come as far as the lifecycle hook, or further. */
export function hasReachedHook({ lifecycleState }: ScalingInstance): boolean {
  return /Terminating:|Terminated/.test(lifecycleState);
}

/** Auto Scaling counts capacity in units. An instance is one unit unless its type has a weight. */
export function unitsOf(instances: readonly { readonly weight: number }[]): number {
  return instances.reduce((sum, { weight }) => sum + weight, 0);
}

export function oldestFirst(instances: readonly GroupInstance[]): GroupInstance[] {
  return instances.toSorted((a, b) => launchTimeOf(a) - launchTimeOf(b));
}

export function newestFirst(instances: readonly GroupInstance[]): GroupInstance[] {
  return instances.toSorted((a, b) => launchTimeOf(b) - launchTimeOf(a));
}

function launchTimeOf({ details }: GroupInstance): number {
  return details?.launchedAt ?? 0;
}
