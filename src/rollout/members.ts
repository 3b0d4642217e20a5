import { type InstanceDetails, type Phase, phaseOf } from "../aws/instances";
import type { ScalingGroup, ScalingInstance } from "../aws/scaling-groups";
import type { ClusterNode } from "../kube/nodes";

/** An instance of the group, with all that is known of it. */
export interface Member extends ScalingInstance {
  readonly phase: Phase;
  /** Undefined until EC2 lists it. */
  readonly details: InstanceDetails | undefined;
  readonly node: ClusterNode | undefined;
  /** In service, with a Ready Node. */
  readonly ready: boolean;
}

export function membersOf(
  group: ScalingGroup | undefined,
  detailsOf: (instanceId: string) => InstanceDetails | undefined,
  nodeOf: (instanceId: string) => ClusterNode | undefined,
): Member[] {
  return (group?.instances ?? []).map((instance) => {
    const phase = phaseOf(instance.lifecycleState);
    const node = nodeOf(instance.id);
    return {
      ...instance,
      phase,
      node,
      details: detailsOf(instance.id),
      ready: phase === "serving" && node?.ready === true,
    };
  });
}

/** In service, or on its way there. */
export function isActive({ phase }: { readonly phase: Phase }): boolean {
  return phase === "serving" || phase === "launching";
}

export function isHeldByHook({ lifecycleState }: Member): boolean {
  return lifecycleState.endsWith("Terminating:Wait");
}

export function unitsOf(weighted: readonly { readonly weight: number }[]): number {
  return weighted.reduce((sum, { weight }) => sum + weight, 0);
}
