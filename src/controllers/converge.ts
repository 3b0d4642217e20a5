import type { GroupStatus } from "../api/status";
import { earliestAfter } from "../api/time";
import { judgedAsNeverJoined } from "../disruption/decide-disruption";
import { isActive } from "../group/instances";
import { readPods } from "../disruption/health/read-pods";
import { forgetOldGroup } from "../disruption/takeover/apply-takeover";
import { withOldInstances } from "../disruption/takeover/old-group";
import { WorkloadReader } from "../disruption/workloads/workload-reader";
import { assessDemand } from "../policy/concurrency/assess-demand";
import { rolloutRulesOf } from "../policy/rollout-rules";
import { rebuildStatus } from "../recovery/rebuild-status";
import { standInFor } from "../recovery/stand-in";
import { act, needsStoredStatus } from "./act";
import { type Decision, decide, type DecisionInput } from "./decide";
import { observe, validate } from "./observe";
import { imageFields, summaryOf, userFields } from "./report";
import type { Outcome } from "./requeue";
import type { Scope } from "./scope";

/** A snapshot of the scaling group that is older than this is read again before a write that depends on it. */
const MAX_SNAPSHOT_AGE_MS = 250;

/** Takes a live group one step towards its spec: validate, observe, decide, store, act and report. */
export async function converge(scope: Scope): Promise<Outcome> {
  const { context, group, cache, status } = scope;
  const validated = await validate(context, group, context.signal).catch((error: Error) =>
    standInFor(context, group, error, context.signal),
  );
  const retaining = group.metadata.deletionTimestamp !== undefined;
  const gatherInput = async (): Promise<DecisionInput> => {
    const observed = await observe(context, validated, status, cache, context.signal);
    // The first policy that selects namespaces may have arrived since this reconcile began.
    await context.policies.loadNamespace(group.metadata.namespace, context.signal);
    const rules = rolloutRulesOf(context.policies.forGroup(group), context.concurrency.needsPlaceUnder(group));
    return { settings: context.settings, validated, status, observed, rules, retaining };
  };

  let input = await gatherInput();
  const accepted = validated.isStandIn ? undefined : validated.configuration;
  const caches = { cache: cache.stateTag, lastGoodCache: cache.lastGood };
  const rebuilt = await rebuildStatus(context, { observed: input.observed, accepted, status, ...caches });
  if (rebuilt) return storeAndDecideAgain(scope, { ...rebuilt, clusterName: validated.cluster.name });

  const pods = await readPods(context, withOldInstances(input.observed).instances, status, cache.rolloutHealth);
  input = { ...input, pods, observed: { ...input.observed, now: context.clock.now() } };
  const workloadReader = new WorkloadReader(context, cache.workloads);
  let decision = await decideWithWorkloads(input, workloadReader);
  if (await refreshBeforeWriting(scope, input, decision)) {
    input = { ...(await gatherInput()), pods };
    decision = await decideWithWorkloads(input, workloadReader);
  }
  await context.nodes.confirmNoNode(takenToHaveNoNode(input, decision), context.signal);
  const { statusAfterRejection } = decision.disruption;
  if (statusAfterRejection) {
    return storeAndDecideAgain(scope, { ...statusAfterRejection, clusterName: validated.cluster.name });
  }
  const needsPlace = decision.wait?.reason === "MaxConcurrentGroups";
  const concurrency = needsPlace ? context.concurrency.request(group) : context.concurrency.statusOf(group);
  // The next leader has to know about a place before it is used.
  if (concurrency?.admittedAt !== undefined && concurrency.admittedAt !== status.concurrency?.admittedAt) {
    return storeAndDecideAgain(scope, { concurrency });
  }

  scope.apply(decision);
  scope.apply({ status: userFields(input, decision, scope.status) });
  scope.apply({ status: imageFields(input, decision, scope.status), requeueAt: validated.imageDueAt });
  // Once a pod is evicted, only status knows that its successor has to be waited for.
  if (needsStoredStatus(decision) || pods.drains.size > 0) await scope.saveBeforeActing();
  const { error, ...reports } = await act(scope, input, decision);
  forgetOldGroup(context.scalingGroups, status.takeover, scope.status.takeover);
  scope.apply({ status: userFields(input, decision, scope.status) });
  const summary = summaryOf(input, decision, scope.status, reports);
  scope.apply({ status: imageFields(input, decision, scope.status, summary.stall) });

  const { capacityType, directFallback, stack } = decision;
  const { now } = input.observed;
  const nextDueAt = earliestAfter(now, capacityType.requeueAt, directFallback.requeueAt, stack.drift.requeueAt);
  return {
    demand: assessDemand({ ...decision, observed: input.observed, externalRollout: reports.externalRollout }),
    summary,
    deadline: stack.postponed ? now : nextDueAt,
    error: error ?? workloadReader.error ?? validated.validationError,
  };
}

/** A failed stack is deleted without a drain, so that decision rests on every one of its instances. */
function takenToHaveNoNode({ observed }: DecisionInput, { stack, disruption }: Decision): string[] {
  if (stack.step.operation === "delete") return observed.instances.filter(isActive).map(({ id }) => id);
  return judgedAsNeverJoined(withOldInstances(observed).instances, disruption);
}

/**
 * Only a decision shows which nodes' pods matter, and those pods may change the decision. The reader adds them to
 * `observed.workloads`. It reads no node twice in a reconcile, so the recursion ends.
 */
async function decideWithWorkloads(input: DecisionInput, reader: WorkloadReader): Promise<Decision> {
  const decision = decide(input);
  const { rollout: decided } = decision.disruption.step;
  const progress = { before: input.status.rollout, decided, stackInSync: decision.stack.inSync };
  return (await reader.readFor(withOldInstances(input.observed), progress))
    ? decideWithWorkloads(input, reader)
    : decision;
}

/** If the write fails, the reconcile ends as after any other error, and still drains what AWS terminates. */
async function storeAndDecideAgain(scope: Scope, status: GroupStatus): Promise<Outcome> {
  scope.apply({ status });
  await scope.saveBeforeActing();
  return "decide-again";
}

/**
 * Reads again whatever a direct write, a rejection, a stack's deletion or a restart depends on. Gives true if it read
 * anything.
 */
async function refreshBeforeWriting(scope: Scope, input: DecisionInput, decision: Decision): Promise<boolean> {
  const { stacks, scalingGroups, signal } = scope.context;
  const { name, snapshot, now } = input.observed;
  const repairsDrift = decision.stack.drift.settings !== undefined;
  const fallsBackDirectly = decision.directFallback.settings !== undefined;
  // When someone deletes a stack, it empties its scaling group first, which looks like drift.
  if (repairsDrift) await stacks.refresh(name, signal);
  // The reason for a direct fallback may be that CloudFormation does not answer, so this read is allowed to fail.
  if (fallsBackDirectly) await stacks.tryRefresh(name, signal);

  const { restartedAt } = input.validated.configuration.spec;
  const startsRestart = restartedAt !== undefined && restartedAt !== input.status.restart?.requestedAt;
  const { step, statusAfterRejection } = decision.disruption;
  const movesRollout = step.action.kind !== "none" || statusAfterRejection !== undefined;
  const updatesDirectly = repairsDrift || fallsBackDirectly;
  const needsFreshSnapshot =
    updatesDirectly || movesRollout || startsRestart || decision.stack.step.operation === "delete";
  const mustRefresh = needsFreshSnapshot && snapshot !== undefined && now - snapshot.readAt > MAX_SNAPSHOT_AGE_MS;
  if (mustRefresh) await scalingGroups.refresh(name, signal);
  return updatesDirectly || mustRefresh;
}
