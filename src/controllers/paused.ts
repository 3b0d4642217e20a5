import { findCandidates, immediateRequests } from "../disruption/candidates";
import type { DisruptionView } from "../disruption/reason";
import { stillUnhealthy } from "../disruption/repair/status";
import { suspendingPolicyOf } from "../policy/spec/merged-group";
import { NO_DEMAND } from "../policy/concurrency/demand";
import { loadConfiguration } from "../provisioners/configuration";
import { groupLabelOf } from "../provisioners/group-label";
import { nodeCountsOf, type ObservedGroup } from "../group/observed-group";
import { withInterruptedAsTerminating } from "../interruptions/interrupted-instances";
import { noticesOf } from "../interruptions/status";
import { observeGroup } from "../provisioners/observe-group";
import { isForeignError } from "../provisioners/ownership";
import { type NodeWork, reconcileNodes } from "../termination/reconcile-nodes";
import { replaceInterrupted } from "../termination/replace-interrupted";
import { drainTimesOf } from "../termination/request";
import { drainsByInstance } from "../termination/status";
import type { Outcome } from "./requeue";
import type { Scope } from "./scope";

/* Even when a group is suspended or its reconcile fails, the nodes that AWS terminates are still drained. */

export async function reconcileSuspended(scope: Scope): Promise<Outcome> {
  scope.context.stackRateLimiter.cancel(scope.status.stackName ?? "");
  await drainTerminatingNodes(scope);
  const effect = scope.group.metadata.deletionTimestamp ? "the deletion waits" : "nothing is changed";
  const policy = suspendingPolicyOf(scope.group);
  const cause = policy === undefined ? "spec.suspend is set" : `InstanceGroupPolicy ${policy} sets spec.suspend`;
  const message = `${cause}, so ${effect}. Nodes that AWS terminates are still drained.`;
  return { summary: { pause: { reason: "Suspended", message }, waiting: null }, demand: NO_DEMAND };
}

export async function reconcileAfterError(scope: Scope, error: Error): Promise<Outcome> {
  scope.context.signal.throwIfAborted();
  // A second error is dropped. The first one is reported, and its retry runs this again too.
  if (!isForeignError(error)) await drainTerminatingNodes(scope).catch(() => undefined);
  return { summary: {}, error };
}

async function drainTerminatingNodes(scope: Scope): Promise<void> {
  const { context, cache, identity } = scope;
  if (!identity) return;
  const group = await observeGroup(context, identity, cache.warmPoolExits, context.signal);
  await drainWithoutRollout(scope, group, { spec: undefined });
}

/** Drains the candidates that cannot wait, and leaves every other node as it is unless it is given a state. */
export async function drainWithoutRollout(
  scope: Scope,
  inAws: ObservedGroup,
  view: Pick<DisruptionView, "spec" | "deletionPolicy" | "deletedAt" | "deletionStartedAt">,
  options: Pick<NodeWork, "nodeStates" | "isLastChance"> = {},
): Promise<void> {
  const { context, cache } = scope;
  const { accepted, drains, nodes, rollout } = scope.status;
  const notices = noticesOf(context.notices.forGroup(inAws.name), scope.status);
  const group = withInterruptedAsTerminating(inAws, notices);
  const unhealthyNodes = stillUnhealthy(scope.status, group.instances);
  scope.apply({ status: { nodes: nodeCountsOf(group, nodes?.upToDate ?? 0), unhealthyNodes } });
  const requests = immediateRequests(
    findCandidates(group.instances, { ...view, now: context.clock.now(), notices, drains: drainsByInstance(drains) }),
  );
  const groupLabel = groupLabelOf(scope.group);
  const times = drainTimesOf(view.spec ?? loadConfiguration(accepted, scope.group.metadata.name)?.spec);
  const work = { group, groupLabel, requests, times, drains, hooks: cache.hooks, ...options };
  const { error, ...result } = await reconcileNodes(context, work);
  // A paused rollout leaves its drains in status, and there is no need to poll for those.
  scope.apply(requests.size > 0 ? result : { ...result, requeueAt: undefined });
  const caches = { retryAt: cache.terminateCalls, hookCheck: cache.hookCheck };
  scope.apply(replaceInterrupted(context, { group, notices, rollout, drains: scope.status.drains, ...caches }));
  if (error) throw error;
}
