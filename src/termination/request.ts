import type { GroupSpec, Strategy } from "../api/group-spec";
import type { DisruptionReason } from "../api/reasons";
import { strategySchema } from "../api/schema/strategy";

/** Asks for a node to be cordoned and drained now. */
export interface TerminationRequest {
  readonly reason: DisruptionReason;
  /** Nothing else is terminating the instance, so the drain can wait for `do-not-disrupt`. */
  readonly canWait?: boolean;
  /** Without a deadline, the drain waits for as long as a pod needs. */
  readonly deadline?: DrainDeadline;
}

export interface DrainDeadline {
  readonly at: number;
  /**
   * What happens to the pods that are left at the deadline: `delete-pods` deletes them despite their disruption
   * budgets and annotations, and `abandon-pods` lets the instance terminate with them still on it.
   * `delete-pods-in-time` is for an instance that AWS shuts down at the deadline. It deletes each pod early enough for
   * its grace period to end before then.
   */
  readonly action: "delete-pods" | "abandon-pods" | "delete-pods-in-time";
}

/** When AWS shuts the instance down, whether or not its drain has ended. */
export function shutdownTimeOf(request: TerminationRequest | undefined): number | undefined {
  return request?.deadline?.action === "delete-pods-in-time" ? request.deadline.at : undefined;
}

export type DrainTimes = Pick<Strategy, "drainTimeoutMs" | "deregistrationDelayMs">;

/** A group that never had a usable spec is drained with the defaults. */
export function drainTimesOf(spec: GroupSpec | undefined): DrainTimes {
  if (spec) return spec.strategy;
  const { drainTimeout, deregistrationDelay } = strategySchema.parse({}).rollingUpdate;
  return { drainTimeoutMs: drainTimeout, deregistrationDelayMs: deregistrationDelay };
}
