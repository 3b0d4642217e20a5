import pLimit from "p-limit";
import type { Drain } from "../api/status";
import { earliestAfter } from "../api/time";
import { pollDelayMs } from "../aws/poll-loop";
import { GROUP_LABEL } from "../provisioners/group-label";
import { type GroupInstance, hasReachedHook } from "../group/instances";
import type { ObservedGroup } from "../group/observed-group";
import type { StepResult } from "../group/step";
import type { KubeClient } from "../kube/client";
import type { NodeIndex } from "../kube/node-index";
import { readCurrentNode } from "../kube/node-patch";
import { listVolumeAttachments } from "../kube/volume-attachments";
import { continueDrain, type DrainStep, failedDrain } from "./drain";
import { forgetEndedHooks, type HookCache, type HookContext, isWaitingForDrain, updateHook } from "./lifecycle-hook";
import { cordonNode, type DesiredNodeState, patchNode, PLAIN_NODE } from "./node-state";
import { type DrainTimes, shutdownTimeOf, type TerminationRequest } from "./request";
import { drainsByInstance } from "./status";
import type { VolumeContext } from "./volumes";

interface NodeContext extends HookContext {
  readonly kube: KubeClient;
  readonly nodes: Pick<NodeIndex, "confirmNoNode">;
}

export type NodeStates = ReadonlyMap<string, Omit<DesiredNodeState, "cordonedForDrain">>;

export interface NodeWork {
  readonly group: ObservedGroup;
  readonly groupLabel: string;
  /** The nodes to remove, by instance id. */
  readonly requests: ReadonlyMap<string, TerminationRequest>;
  /** By instance id. A node with neither a state nor a request is left exactly as it is. */
  readonly nodeStates?: NodeStates;
  readonly times: DrainTimes;
  /** The drains that status records so far. */
  readonly drains: readonly Drain[] | undefined;
  readonly hooks: HookCache;
  /** The instances are about to be terminated in a way that may not wait for their hooks. */
  readonly isLastChance?: boolean;
}

const NODES_AT_ONCE = 10;
const SLOWEST_DRAIN_POLL_MS = 5_000;

/**
 * The one path by which a node is removed, whatever the reason: cordon it, evict its pods, and release its lifecycle
 * hook once it is empty. Nodes that stay get their taints and labels in the same patch. Nothing here waits: the result
 * says when to look again.
 */
export async function reconcileNodes(context: NodeContext, work: NodeWork): Promise<StepResult> {
  const { group, hooks } = work;
  forgetEndedHooks(hooks, group.instances);
  const previousDrains = drainsByInstance(work.drains);
  const steps: DrainStep[] = [];
  const errors: Error[] = [];
  // The list covers the whole cluster, so the group's drains share it.
  let attachments: ReturnType<VolumeContext["listVolumeAttachments"]> | undefined;
  const drainContext: NodeContext & VolumeContext = {
    ...context,
    listVolumeAttachments: () => (attachments ??= listVolumeAttachments(context.kube, context.signal)),
  };

  // A node whose calls fail keeps its hook's heartbeat, and holds up no other node.
  async function reconcileOne(instance: GroupInstance): Promise<void> {
    const previous = previousDrains.get(instance.id);
    let isEmpty = false;
    try {
      const step = await reconcileNode(drainContext, work, instance, previous);
      if (step) steps.push(step);
      isEmpty = !step || step.drain.drained === true;
    } catch (error) {
      errors.push(error as Error);
      const drain = afterFailure(work, instance, previous, context.clock.now());
      if (drain) steps.push({ drain });
    }
    await updateHook(context, group.name, hooks, instance, isEmpty).catch((error: Error) => errors.push(error));
  }
  const limit = pLimit(NODES_AT_ONCE);
  await Promise.all(group.instances.map((instance) => limit(reconcileOne, instance)));

  const drains = steps.map(({ drain }) => drain);
  drains.sort((a, b) => (a.since + a.instanceId < b.since + b.instanceId ? -1 : 1));
  if (errors.length > 0) return { status: { drains }, error: errors[0] };
  return { status: { drains }, requeueAt: nextReconcileAt(steps, previousDrains, work.times, context.clock.now()) };
}

/** Gives undefined if the node is not being drained. */
async function reconcileNode(
  context: NodeContext & VolumeContext,
  work: NodeWork,
  instance: GroupInstance,
  previous: Drain | undefined,
): Promise<DrainStep | undefined> {
  const { id, node } = instance;
  const hookIsWaiting = isWaitingForDrain(work.hooks, instance);
  const unchanged = previous && { drain: previous };
  if (!node) {
    // The hook is about to be completed without a drain, which is safe only if there really is no Node.
    if (hookIsWaiting) await context.nodes.confirmNoNode([id], context.signal);
    return undefined;
  }
  const request = work.requests.get(id);
  // Auto Scaling can take minutes to reach the hook, which an interrupted instance does not have.
  const drainsBeforeHook = shutdownTimeOf(request) !== undefined && !hasReachedHook(instance);
  if (instance.phase === "terminating" && !hookIsWaiting && !drainsBeforeHook) {
    // A pod that lands here on the way to the hook is evicted there, even a protected one. After the hook, nothing holds
    // the instance, so a write to its Node would be wasted.
    if (!hasReachedHook(instance) && !node.unschedulable) {
      await cordonNode(context.kube, node, { cordonedForDrain: false, unschedulable: true }, context.signal);
    }
    return previous?.drained ? unchanged : undefined;
  }

  const state = work.nodeStates?.get(id);
  if (!request && !state) return unchanged;
  const isOwn = instance.oldScalingGroup === undefined;
  const labels = { ...state?.labels, ...(isOwn && { [GROUP_LABEL]: work.groupLabel }) };
  const drainingAt = request && context.clock.now();
  const desired = { ...PLAIN_NODE, ...state, labels, cordonedForDrain: request !== undefined, drainingAt };
  // A silent watch hides the operator's own patches, so the cache cannot vouch that a cordon is already on, or off.
  const drainStartsOrEnds = desired.cordonedForDrain !== (previous !== undefined);
  const cacheShowsItDone = desired.cordonedForDrain === (node.drainRecord !== undefined);
  const current =
    drainStartsOrEnds && cacheShowsItDone ? await readCurrentNode(context.kube, node, context.signal) : node;
  const patch = await patchNode(context.kube, current ?? node, desired, context.signal);
  if (!request) return undefined;

  // A drained node can get new pods: a Node that needed a patch may have been uncordoned, and a scheduler may not have
  // seen the cordon yet. So it is checked at the last chance, unless its pods would be abandoned anyway.
  const isLastChance = hookIsWaiting || work.isLastChance === true;
  const abandonsPods = request.deadline?.action === "abandon-pods" && context.clock.now() >= request.deadline.at;
  const mustCheckAgain = patch.wasPatched || (isLastChance && !abandonsPods);
  if (previous?.drained && !mustCheckAgain) return unchanged;
  return continueDrain(context, { instanceId: id, node: patch.node, request, times: work.times, previous });
}

/** A node whose calls have failed keeps its entry in status, or gets one if its drain was about to start. */
function afterFailure(
  { requests, times, isLastChance }: NodeWork,
  { id, node }: GroupInstance,
  previous: Drain | undefined,
  now: number,
): Drain | undefined {
  const request = requests.get(id);
  if (!node || !request) return previous;
  // After a last check that failed, the node is no longer known to be empty.
  const known = previous && isLastChance ? { ...previous, drained: undefined } : previous;
  return failedDrain({ instanceId: id, node, request, times, previous: known }, now);
}

function nextReconcileAt(
  steps: readonly DrainStep[],
  previous: ReadonlyMap<string, Drain>,
  { drainTimeoutMs }: DrainTimes,
  now: number,
): number | undefined {
  const hasNewlyDrainedNode = steps.some(({ drain }) => drain.drained && !previous.get(drain.instanceId)?.drained);
  if (hasNewlyDrainedNode) return now;
  const unfinished = steps.filter(({ drain }) => !drain.drained);
  const times = unfinished.flatMap(({ drain, nextLookAt }) => {
    const since = Date.parse(drain.since);
    // An empty node may have to wait for long, and its hook still needs heartbeats.
    if (nextLookAt !== undefined) return [Math.max(nextLookAt, now + 1), now + SLOWEST_DRAIN_POLL_MS];
    return [now + pollDelayMs(now - since, SLOWEST_DRAIN_POLL_MS), since + drainTimeoutMs];
  });
  return earliestAfter(now, ...times);
}
