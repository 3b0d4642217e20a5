import type { GroupSpec } from "../api/group-spec";
import type { GroupStatus } from "../api/status";
import type { AwsClients } from "../aws/clients";
import { unlessMissing } from "../aws/errors";
import { ScalingChanges } from "../aws/scaling-changes";
import { isActive } from "../group/instances";
import { isLaunchSuspended, type ObservedGroup } from "../group/observed-group";
import type { StepResult } from "../group/step";
import { isInterrupted } from "../interruptions/interrupted-instances";
import type { Notices } from "../interruptions/notice";

/*
 * While a deleted group drains, AWS would replace each instance that it loses. Suspending Launch prevents that. The state
 * tag records the suspension first, so that a group that is retained after all, or restored, has it lifted.
 */

interface LaunchContext {
  readonly aws: AwsClients;
  readonly signal: AbortSignal;
}

export interface DeletedGroup {
  readonly group: ObservedGroup;
  readonly spec: GroupSpec | undefined;
  readonly status: GroupStatus;
  readonly notices: Notices;
  readonly stateTag: {
    readonly heldProcesses: readonly string[];
    /** Gives false if AWS will not take the tag. */
    readonly write: (heldProcesses: readonly string[]) => Promise<boolean>;
  };
}

const LAUNCH = "Launch";

export async function suspendLaunches({ aws, signal }: LaunchContext, deleted: DeletedGroup): Promise<StepResult> {
  const { group, spec, status, stateTag } = deleted;
  if (!group.scalingGroup || isLaunchSuspended(group) || status.heldProcesses?.includes(LAUNCH)) return {};
  // Cluster-autoscaler would wait for nodes that never come, instead of growing another group for the evicted pods.
  if (spec?.clusterAutoscaler && !isLosingInstance(deleted)) return {};

  const heldProcesses = [...new Set([...stateTag.heldProcesses, ...(status.heldProcesses ?? []), LAUNCH])].sort();
  if (!(await stateTag.write(heldProcesses))) return {};
  await new ScalingChanges(aws, group.name, signal).suspend([LAUNCH]);
  return { status: { heldProcesses } };
}

function isLosingInstance({ group, notices }: DeletedGroup): boolean {
  return group.instances.some((instance) => !isActive(instance) || isInterrupted(instance, notices));
}

/** The deletion policy can be changed to Retain until the stack's deletion starts. */
export async function resumeLaunches({ aws, signal }: LaunchContext, deleted: DeletedGroup): Promise<void> {
  const { group, spec, status, stateTag } = deleted;
  if (!group.scalingGroup || spec?.suspendProcesses.includes(LAUNCH)) return;
  if (![...stateTag.heldProcesses, ...(status.heldProcesses ?? [])].includes(LAUNCH)) return;
  await unlessMissing(new ScalingChanges(aws, group.name, signal).resume([LAUNCH]));
  await stateTag.write(stateTag.heldProcesses.filter((process) => process !== LAUNCH));
}
