import type { StackStatus } from "../../aws/stacks";

/**
 * - `converge`: update it if its template is not the one we want.
 * - `wait`: CloudFormation is at work.
 * - `remake`: it can only be deleted; then it is made again. Never done while it has live nodes.
 * - `create`, `delete`, `roll-back`, `continue-rollback`: that operation.
 * - `done`: nothing is left.
 */
export type LiveMove = "converge" | "wait" | "remake" | "create" | "roll-back" | "continue-rollback";
type DeletingMove = "delete" | "wait" | "done";

interface State {
  readonly live: LiveMove;
  readonly deleting: DeletingMove;
  /** The last operation did not succeed, and the stack's events say why. */
  readonly failed: boolean;
}

const state = (live: LiveMove, deleting: DeletingMove, outcome?: "failed"): State => ({
  live,
  deleting,
  failed: outcome !== undefined,
});

/** The next move in each of CloudFormation's statuses, for a live group and for one being deleted. */
export const STACK_STATES: Record<StackStatus, State> = {
  CREATE_IN_PROGRESS: state("wait", "wait"),
  CREATE_COMPLETE: state("converge", "delete"),
  CREATE_FAILED: state("remake", "delete", "failed"),
  ROLLBACK_IN_PROGRESS: state("wait", "wait"),
  ROLLBACK_COMPLETE: state("remake", "delete", "failed"),
  ROLLBACK_FAILED: state("remake", "delete", "failed"),
  DELETE_IN_PROGRESS: state("wait", "wait"),
  DELETE_COMPLETE: state("create", "done"),
  DELETE_FAILED: state("remake", "delete", "failed"),
  UPDATE_IN_PROGRESS: state("wait", "wait"),
  UPDATE_COMPLETE_CLEANUP_IN_PROGRESS: state("wait", "wait"),
  UPDATE_COMPLETE: state("converge", "delete"),
  UPDATE_FAILED: state("roll-back", "delete", "failed"),
  UPDATE_ROLLBACK_IN_PROGRESS: state("wait", "wait"),
  UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS: state("wait", "wait"),
  UPDATE_ROLLBACK_COMPLETE: state("converge", "delete", "failed"),
  UPDATE_ROLLBACK_FAILED: state("continue-rollback", "delete", "failed"),
  // A change set that was never run: it has no resources, and stays so for ever.
  REVIEW_IN_PROGRESS: state("remake", "delete"),
  IMPORT_IN_PROGRESS: state("wait", "wait"),
  IMPORT_COMPLETE: state("converge", "delete"),
  IMPORT_ROLLBACK_IN_PROGRESS: state("wait", "wait"),
  IMPORT_ROLLBACK_COMPLETE: state("converge", "delete", "failed"),
  // AWS documents no call that continues an import's rollback.
  IMPORT_ROLLBACK_FAILED: state("remake", "delete", "failed"),
};
