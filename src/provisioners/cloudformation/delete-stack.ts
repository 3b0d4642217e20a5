import type { StackAttempt, StackRepair } from "../../api/status";
import { isAwsError } from "../../aws/errors";
import { STALE_READ_MS } from "../../aws/reads";
import { ScalingChanges } from "../../aws/scaling-changes";
import type { StatusSummary } from "../../group/conditions";
import { isActive, unitsOf } from "../../group/instances";
import type { ObservedGroup } from "../../group/observed-group";
import type { StepResult } from "../../group/step";
import { deletionStall, nextDeletionStep } from "./deletion-step";
import { readStackFailure, type StackFailureCache } from "./stack-failure";
import { type StackContext, startStackOperation } from "./stack-operations";
import { resumeProcess } from "./suspended-processes";

const RECHECK_MS = 3_000;

export interface DeletionResult extends StepResult {
  readonly summary: StatusSummary;
}

/** Takes the stack of a drained group one step towards deletion. Gives undefined once the stack is gone. */
export async function deleteStack(
  context: StackContext,
  group: ObservedGroup,
  previousRepair: StackRepair | undefined,
  failures: StackFailureCache,
  now: number,
): Promise<DeletionResult | undefined> {
  const { aws, scalingGroups, stackRateLimiter, signal } = context;
  const { name, stack } = group;
  if (!stack) return undefined;
  if (group.scalingGroup?.suspendedProcesses.includes("Terminate")) await resumeProcess(context, name, "Terminate");
  const failure =
    stack.status === "DELETE_FAILED" ? await readStackFailure(context, stack, failures, signal) : undefined;
  const short = unitsOf(group.instances.filter(isActive)) < (group.scalingGroup?.desired ?? 0);
  const { action, ...summary } = nextDeletionStep({ now, stack, failure, short }, previousRepair);
  switch (action.kind) {
    case "done":
      return undefined;
    case "wait":
      return { summary, requeueAt: action.requeueAt };
    case "scale-to-zero":
      await new ScalingChanges(aws, name, signal).resize({ minSize: 0, desired: 0 });
      await scalingGroups.refresh(name, signal);
      return { summary };
    case "delete":
      try {
        const request = { operation: { kind: "delete" }, urgent: false } as const;
        const { requeueAt } = await startStackOperation(context, group, request);
        const wasSent = !stackRateLimiter.isWaiting(name);
        return { summary, requeueAt, status: wasSent ? { stackRepair: action.stackRepair } : {} };
      } catch (error) {
        // A refusal, such as for termination protection, needs a person.
        if (!isAwsError(error, "refused")) throw error;
        return { summary: { stall: deletionStall(error.message) }, error };
      }
  }
}

/** A stack that was requested moments ago may exist although no read shows it. Gives undefined once it cannot. */
export function waitForUnseenStack(attempt: StackAttempt | undefined, now: number): DeletionResult | undefined {
  const certainAt = attempt && attempt.failure === undefined ? Date.parse(attempt.at) + STALE_READ_MS : 0;
  if (now >= certainAt) return undefined;
  const message = "A stack was requested just before the deletion. Waiting to be sure that it was not created.";
  return {
    summary: { progress: { reason: "DeletingStack", message } },
    requeueAt: Math.min(certainAt, now + RECHECK_MS),
  };
}
