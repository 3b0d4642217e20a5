import type { InstanceDetails } from "../aws/instances";
import type { ScalingGroupPoll } from "../aws/scaling-group-poll";
import type { StackPoll } from "../aws/stack-poll";
import { instancesOf } from "../group/instances";
import type { ObservedGroup } from "../group/observed-group";
import type { NodeIndex } from "../kube/node-index";
import type { Clock } from "../runtime/clock";
import { isStackStable } from "./cloudformation/stack-states";
import { isOurs } from "./cloudformation/template";
import { hasOwnershipTags, type Identity, stackNameOf } from "./names";
import { foreignStackError } from "./ownership";

export interface GroupSources {
  readonly clock: Clock;
  readonly stacks: StackPoll;
  readonly scalingGroups: ScalingGroupPoll;
  readonly nodes: Pick<NodeIndex, "byInstance" | "problem"> & Partial<Pick<NodeIndex, "deletionOf">>;
}

/** By instance id: when it was first seen outside the warm pool. EC2's launch time may be that of its warming. */
export type WarmPoolExits = Map<string, number>;

/** Gathers a group's resources, mostly from the shared polls. Throws a `TerminalError` if its stack is someone else's. */
export async function observeGroup(
  { stacks, scalingGroups, nodes }: GroupSources,
  identity: Identity,
  warmPoolExits: WarmPoolExits,
  signal: AbortSignal,
): Promise<ObservedGroup> {
  const name = stackNameOf(identity);
  const cachedStack = stacks.get(name);
  if (cachedStack) {
    if (!scalingGroups.get(name)) await scalingGroups.refresh(name, signal);
    // Stacks at rest are listed only now and then, so in either of these cases the stack may be gone by now.
    const lacksScalingGroup = isStackStable(cachedStack) && !scalingGroups.get(name)?.group;
    if (lacksScalingGroup || !isOurs(cachedStack, identity)) await stacks.refresh(name, signal);
  }

  const stack = stacks.get(name);
  if (stack && !isOurs(stack, identity)) throw foreignStackError(name);
  const snapshot = stack && scalingGroups.get(name);
  const tags = snapshot?.group?.tags ?? {};
  const isOwned = hasOwnershipTags(tags, identity) || tags["aws:cloudformation:stack-id"] === stack?.id;
  const scalingGroup = isOwned ? snapshot?.group : undefined;
  const detailsOf = (id: string): InstanceDetails | undefined => {
    const details = snapshot?.details.get(id);
    const firstSeenAt = warmPoolExits.get(id);
    if (!details || firstSeenAt === undefined) return details;
    // A restarted operator sees every instance for the first time. A Node is created soon after its instance has left.
    const joinedAt = nodes.byInstance(id)?.createdAt ?? Infinity;
    return { ...details, launchedAt: Math.min(firstSeenAt, joinedAt) };
  };
  const instances = instancesOf(scalingGroup, detailsOf, (id) => nodes.byInstance(id));
  const stackChangedAt = stacks.changedAt(name);
  return { name, stack, stackChangedAt, snapshot, scalingGroup, instances, nodeWatchProblem: nodes.problem() };
}

export function recordWarmPoolExits({ scalingGroups, clock }: GroupSources, name: string, exits: WarmPoolExits): void {
  const inService = scalingGroups.get(name)?.details ?? new Map<string, InstanceDetails>();
  for (const id of exits.keys()) if (!inService.has(id)) exits.delete(id);
  for (const id of inService.keys()) if (!exits.has(id)) exits.set(id, clock.now());
}
