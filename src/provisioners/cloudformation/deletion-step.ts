import type { Progress, Stall } from "../../api/reasons";
import type { StackRepair } from "../../api/status";
import type { Stack } from "../../aws/stacks";
import { STACK_STATES } from "./stack-states";
import { pacedRepair } from "./stack-step";

interface DeletionView {
  readonly now: number;
  readonly stack: Stack;
  /** The first failing resource's message, when the stack is `DELETE_FAILED`. */
  readonly failure: string | undefined;
  /** The scaling group has less capacity than it wants. */
  readonly short: boolean;
}

type DeletionAction =
  | { readonly kind: "done" }
  | { readonly kind: "wait"; readonly wakeAt?: number }
  /** Ask for no capacity: a create or an update that waits for it would hold the deletion up for half an hour. */
  | { readonly kind: "empty" }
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

export function deletionStall(failure: string): Stall {
  const message = `CloudFormation could not delete the stack. ${failure} It is tried again until that is mended.`;
  return { reason: "StackDeleteFailed", message };
}

function actionFor({ now, stack, short }: DeletionView, repair: StackRepair | undefined): DeletionAction {
  switch (STACK_STATES[stack.status].deleting) {
    case "done":
      return { kind: "done" };
    case "wait":
      return { kind: short && /^(CREATE|UPDATE)_/.test(stack.status) ? "empty" : "wait" };
    case "delete": {
      const { operation, stackRepair, wakeAt } = pacedRepair("delete", repair, now);
      return operation ? { kind: "delete", stackRepair } : { kind: "wait", wakeAt };
    }
  }
}
