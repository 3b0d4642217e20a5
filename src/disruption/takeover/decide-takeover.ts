import type { GroupSpec, Strategy } from "../../api/group-spec";
import type { Takeover } from "../../api/schema/takeover";
import type { GroupStatus } from "../../api/status";
import { STALE_READ_MS } from "../../aws/reads";
import type { ScalingGroup } from "../../aws/scaling-groups";
import { type GroupInstance, isActive, unitsOf } from "../../group/instances";
import type { ObservedGroup } from "../../group/observed-group";
import { needsPatch, PLAIN_NODE } from "../../termination/node-state";
import type { Hold } from "../gate";
import type { TakeoverAssessment } from "./assess";
import type { OldCapacity } from "./combined-rollout";
import { isUnderWay } from "./old-group";

/*
 * The old scaling group has no drain hook, so it must never choose an instance to terminate. That is why its Launch
 * process is suspended before its maximum is lowered: only then does a read list every instance that it will ever have.
 */

/** AZRebalance is never resumed, because it would answer a partial move by terminating nodes without a drain. */
export const SUSPENDED_PROCESSES = ["AZRebalance", "Launch"];

export interface Sizes {
  readonly minSize: number;
  readonly maxSize: number;
  readonly desired?: number | undefined;
}

export type OldGroupAction =
  | { readonly kind: "none" }
  | { readonly kind: "suspend" }
  | { readonly kind: "resize"; readonly sizes: Sizes }
  /** Lets the old scaling group launch again. `phase` is recorded once that is done. */
  | { readonly kind: "release"; readonly sizes?: Sizes | undefined; readonly phase: Takeover["phase"] };

export interface TakeoverDecision extends Omit<TakeoverAssessment, "record"> {
  /** Undefined once a stopped takeover has left nothing behind. It must be stored before the action is taken. */
  readonly record: Takeover | undefined;
  readonly action: OldGroupAction;
  readonly capacity: OldCapacity;
}

export interface TakeoverView {
  readonly hold: Hold | undefined;
  readonly health: { readonly hasGoodCanary: boolean };
  readonly strategy: Pick<Strategy, "maxSurge">;
  readonly observed: Pick<ObservedGroup, "nodeWatchProblem">;
}

interface Step {
  readonly record: Takeover | undefined;
  readonly action: OldGroupAction;
}

const NO_ACTION: OldGroupAction = { kind: "none" };

/** Decides what happens to the old scaling group itself. The rollout decides which of its nodes go. */
export function decideTakeover(assessment: TakeoverAssessment, view: TakeoverView): TakeoverDecision {
  const step = nextStep(assessment, view);
  const mayDrain = step.record?.phase === "Moving" && step.record.suspension === "Confirmed";
  const capacity = { units: unitsOf(assessment.activeInstances), toAdd: assessment.record.toAdd, mayDrain };
  return { ...assessment, ...step, capacity };
}

/** A finished takeover stays in status for as long as the annotation does, so that it does not begin again. */
export function finishedTakeoverOf({ takeover }: GroupStatus, { replaces }: GroupSpec): Takeover | undefined {
  return takeover?.scalingGroup === replaces ? takeover : undefined;
}

function nextStep(assessment: TakeoverAssessment, view: TakeoverView): Step {
  const { old, record, activeInstances, isRequested, mayMove } = assessment;
  if (isUnderWay(record) && (!isRequested || old.refusal !== undefined)) return stop(assessment, view);
  // With no node to remove there is nothing for a policy to hold back.
  const needsNoGate = activeInstances.length === 0 && view.hold !== "lock" && view.hold !== "rejection";
  if (mayMove && (view.hold === undefined || needsNoGate)) return move(assessment, view);
  if (isUnderWay(record)) return release(assessment, "Paused");
  return { record: isRequested ? record : undefined, action: NO_ACTION };
}

function move({ old, record: before, activeInstances }: TakeoverAssessment, view: TakeoverView): Step {
  const record: Takeover = { ...before, phase: "Moving" };
  const { scalingGroup } = old;
  const isEmptied = !scalingGroup || (scalingGroup.maxSize === 0 && activeInstances.length === 0);
  if (isEmptied) return { record, action: record.toAdd > 0 ? NO_ACTION : { kind: "release", phase: "Finished" } };

  // Until a new node has worked, the old scaling group may be the only one that can add capacity.
  const awaitsCanary = !view.health.hasGoodCanary && view.strategy.maxSurge.value > 0 && activeInstances.length > 0;
  if (awaitsCanary && !record.suspension) return { record, action: NO_ACTION };

  const { minSize, maxSize, suspendedProcesses } = scalingGroup;
  const original = record.original ?? { minSize, maxSize, launchSuspended: suspendedProcesses.includes("Launch") };
  if (!SUSPENDED_PROCESSES.every((process) => suspendedProcesses.includes(process))) {
    const suspension = record.suspension ?? "Requested";
    return { record: { ...record, original, suspension }, action: { kind: "suspend" } };
  }
  const units = unitsInAws(scalingGroup, activeInstances);
  // A launch that began before the suspension may still add an instance, which would then be one above the maximum.
  const mayStillLaunch = scalingGroup.desired > units && old.readAt - old.settingsSince < STALE_READ_MS;
  if (mayStillLaunch && record.suspension !== "Confirmed") {
    return { record: { ...record, original, suspension: "Requested" }, action: NO_ACTION };
  }
  const sizes = { minSize: Math.min(minSize, units), maxSize: units };
  const action: OldGroupAction = maxSize > units ? { kind: "resize", sizes } : NO_ACTION;
  return { record: { ...record, original, suspension: "Confirmed" }, action };
}

function release({ old, record: before, activeInstances }: TakeoverAssessment, phase: Takeover["phase"]): Step {
  const record = { ...before, phase };
  if (!record.suspension) return { record, action: NO_ACTION };
  const sizes = old.scalingGroup && restoredSizes(old.scalingGroup, activeInstances, record);
  return { record, action: { kind: "release", sizes, phase } };
}

/** The old scaling group may grow again, but does not launch the capacity that has moved. */
export function restoredSizes(
  scalingGroup: ScalingGroup,
  activeInstances: readonly GroupInstance[],
  { original }: Takeover,
): Sizes {
  const { minSize, desired, suspendedProcesses } = scalingGroup;
  const maxSize = Math.max(scalingGroup.maxSize, original?.maxSize ?? 0);
  const units = unitsInAws(scalingGroup, activeInstances);
  const wouldLaunch = suspendedProcesses.includes("Launch") && desired > units;
  return wouldLaunch ? { minSize: Math.min(minSize, units), maxSize, desired: units } : { minSize, maxSize };
}

/** The record stays until the Nodes are usable again, and the group has made up for each instance that has gone. */
function stop(assessment: TakeoverAssessment, { observed }: TakeoverView): Step {
  const { old, record, rollout, isRequested } = assessment;
  const isMarked = (instance: GroupInstance): boolean =>
    isActive(instance) &&
    instance.node !== undefined &&
    needsPatch(instance.node, { ...PLAIN_NODE, cordonedForDrain: false });
  const hasCallInDoubt = rollout?.departures.some(({ stage }) => stage === "Sent") === true;
  const nodesAreUsable = observed.nodeWatchProblem === undefined && !old.instances.some(isMarked);
  const hasStopped =
    record.phase === "Stopping" && !record.suspension && record.spare >= 0 && !hasCallInDoubt && nodesAreUsable;
  if (!hasStopped) return release(assessment, "Stopping");
  return { record: isRequested ? { ...record, phase: "Pending" } : undefined, action: NO_ACTION };
}

/** The instances in the old scaling group's own units, which may differ from the new group's. */
function unitsInAws({ instances }: ScalingGroup, activeInstances: readonly GroupInstance[]): number {
  const activeIds = new Set(activeInstances.map(({ id }) => id));
  return unitsOf(instances.filter(({ id }) => activeIds.has(id)));
}
