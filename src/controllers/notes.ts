import type { LaunchFailure } from "../aws/scaling-groups";

/** What is kept of a group between reconciles, only to save calls. A restart may lose all of it. */
export interface Notes {
  readonly uid: string;
  stackFailure?: { readonly of: string; readonly message: string };
  launchFailure?: { readonly readAt: number; readonly failure: LaunchFailure | undefined };
  /** When the scaling group was last written past its stack. */
  overriddenAt?: number;
  refusedRepair?: { readonly at: number; readonly message: string };
  /** The on-demand copy of a launch template version that a fallback made, until the scaling group has taken it. */
  onDemandCopy?: { readonly of: string; readonly version: string };
  imageWarning?: string;
  /** By instance: when its hook last had a heartbeat, or that it was completed. */
  readonly hooks: Map<string, number | "completed">;
  /** When each instance from a warm pool was first seen outside it. EC2's launch time may be that of its warming. */
  readonly leftPoolAt: Map<string, number>;
}

export function blankNotes(uid: string): Notes {
  return { uid, hooks: new Map(), leftPoolAt: new Map() };
}
