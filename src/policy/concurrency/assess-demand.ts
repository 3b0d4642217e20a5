import type { Wait } from "../../api/reasons";
import type { GroupStatus } from "../../api/status";
import type { CapacityStatus } from "../../capacity/capacity-status";
import { swapTimeoutAt } from "../../capacity/status";
import type { DisruptionDecision } from "../../disruption/decide-disruption";
import type { EffectiveConfiguration } from "../../disruption/effective-configuration";
import { isRolling } from "../../disruption/rollout/next-step";
import { takeOverSwapAt } from "../../disruption/rollout/uneven-share";
import type { StatusSummary } from "../../group/conditions";
import { isHeldByHook } from "../../group/instances";
import type { ObservedGroup } from "../../group/observed-group";
import type { Demand } from "./demand";

interface DemandInput {
  readonly observed: ObservedGroup & { readonly now: number };
  readonly effective: EffectiveConfiguration;
  readonly capacity: CapacityStatus;
  readonly stack: { readonly inSync: boolean };
  readonly disruption: DisruptionDecision;
  readonly externalRollout: StatusSummary | undefined;
  readonly status: GroupStatus;
  readonly wait: Wait | undefined;
}

/** A group needs its place under `maxConcurrentGroups` until its last old node is gone and the evicted pods run. */
export function assessDemand(input: DemandInput): Demand {
  const { observed, capacity, stack, disruption, externalRollout, status, wait } = input;
  const { spec } = input.effective.configuration;
  const swapEndsAt = Math.max(swapTimeoutAt(capacity, spec.spot) ?? 0, takeOverSwapAt(status, spec) ?? 0);
  const returnsToSpot = status.fallback !== undefined && status.fallback.phase !== "Active" && !disruption.hold;
  // The drains of a later scale-in must not keep the place, since a busy group always has some.
  const lastChangeAt = Math.max(
    observed.stack?.updatedAt ?? 0,
    status.rollout ? Date.parse(status.rollout.changedAt) : 0,
  );
  const mayDrainOldNodes =
    capacity.swappingSince !== undefined || observed.now < lastChangeAt + spec.strategy.drainTimeoutMs;
  const activities = [
    !stack.inSync,
    isRolling(disruption.step.rollout),
    disruption.replacements.some(({ heldBy }) => !heldBy),
    disruption.health.workloadWaits.length > 0,
    externalRollout?.progress !== undefined,
    observed.now < swapEndsAt,
    mayDrainOldNodes && observed.instances.some(isHeldByHook),
    returnsToSpot,
  ];
  const { waitingFor } = disruption.step;
  const isHindered = waitingFor === "min-in-service" || waitingFor === "launches";
  return { isReplacing: activities.includes(true), wait, isHindered };
}
