import type { Progress, Stall } from "../../api/reasons";
import type { StackRepair } from "../../api/status";
import type { Stack } from "../../aws/stacks";
import { STACK_STATES } from "./stack-states";
import { repairWithBackoff } from "./stack-step";

interface DeletionView {
  readonly now: number;
  readonly stack: Stack;
  /** The message of the first resource that failed, if the stack is `DELETE_FAILED`. */
  readonly failure: string | undefined;
  /** The scaling group has less capacity than it wants. */
  readonly short: boolean;
}

type DeletionAction =
  | { readonly kind: "done" }
  | { readonly kind: "wait"; readonly requeueAt?: number }
  /** Scale the group to zero. A create or an update that waits for capacity would delay the deletion by half an hour. */
  | { readonly kind: "scale-to-zero" }
  | { readonly kind: "delete"; readonly stackRepair: StackRepair | undefined };

interface DeletionStep {
  readonly action: DeletionAction;
  readonly progress: Progress;
  readonly stall: Stall | undefined;
}

/** The next step for the stack of a deleted group whose nodes are drained. */
export function nextDeletionStep(view: DeletionView, repair: StackRepair | undefined): DeletionStep {
  return {
    action: actionFor(view, repair),
    progress: { reason: "DeletingStack", message: `Deleting stack ${view.stack.name}.` },
    stall: view.failure === undefined ? undefined : deletionStall(view.failure),
  };
}

/** Whether the next step is DeleteStack. The rate limiter may still delay the call. */
export function isDeleteDue(stack: Stack, repair: StackRepair | undefined, now: number): boolean {
  return actionFor({ now, stack, failure: undefined, short: false }, repair).kind === "delete";
}

export function deletionStall(failure: string): Stall {
  const message = `CloudFormation could not delete the stack. ${failure} The operator keeps trying until that is fixed.`;
  return { reason: "StackDeleteFailed", message };
}

function actionFor({ now, stack, short }: DeletionView, repair: StackRepair | undefined): DeletionAction {
  switch (STACK_STATES[stack.status].deleting) {
    case "done":
      return { kind: "done" };
    case "wait":
      return { kind: short && /^(CREATE|UPDATE)_/.test(stack.status) ? "scale-to-zero" : "wait" };
    case "delete": {
      const { operation, stackRepair, requeueAt } = repairWithBackoff("delete", repair, now);
      return operation ? { kind: "delete", stackRepair } : { kind: "wait", requeueAt };
    }
  }
}
