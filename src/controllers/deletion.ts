import type { GroupSpec } from "../api/group-spec";
import type { InstanceGroup } from "../api/instance-group";
import { readSpec } from "../api/read-spec";
import { toTimestamp } from "../api/time";
import { type DeletedGroup, resumeLaunches, suspendLaunches } from "../disruption/deletion-launches";
import { deletionTimeoutMs } from "../disruption/reasons/deleted";
import { isRolling } from "../disruption/rollout/next-step";
import { abandonTakeover } from "../disruption/takeover/abandon";
import { controlsOf } from "../group/controls";
import { isActive } from "../group/instances";
import type { ObservedGroup } from "../group/observed-group";
import { noticesOf } from "../interruptions/status";
import { checkDeletionPolicyIsKnown } from "../policy/spec/checks";
import { deleteStack, waitForUnseenStack } from "../provisioners/cloudformation/delete-stack";
import { isDeleteDue } from "../provisioners/cloudformation/deletion-step";
import { loadConfiguration } from "../provisioners/configuration";
import { type Identity, stackNameOf } from "../provisioners/names";
import { observeGroup } from "../provisioners/observe-group";
import { isForeignError } from "../provisioners/ownership";
import { revokeManagedRole } from "../provisioners/roles/authorize";
import { checkManagedRoleIsUnshared } from "../provisioners/roles/role-sharing";
import { parseState, stateTagOf, writeStateTag } from "../recovery/state-tag";
import { rebuildTakeover } from "../recovery/takeover";
import { releaseWarmInstances } from "../termination/lifecycle-hook";
import { PLAIN_NODE } from "../termination/node-state";
import { drainedInstanceIds, drainSummary, isDraining } from "../termination/status";
import { converge } from "./converge";
import { loadStatus } from "./load-status";
import { drainWithoutRollout, reconcileSuspended } from "./paused";
import type { Outcome } from "./requeue";
import type { Scope } from "./scope";

/** No instance launches and joins within this time, so a read that is no older shows every node. */
const MIN_TIME_TO_JOIN_MS = 1_000;

/** Takes a deleted group one step towards its end. Gives "gone" when its finalizer may be removed. */
export async function finalize(scope: Scope, deletedAt: number): Promise<Outcome | "gone"> {
  try {
    await loadStatus(scope);
  } catch (error) {
    // The stack of another cluster's group is left to that cluster's operator.
    if (isForeignError(error)) return "gone";
    throw error;
  }
  const { group, status, identity } = scope;
  if (!identity) return "gone";
  const { suspend, deletionPolicy, deletionProtection } = controlsOf(group);
  if (suspend) return reconcileSuspended(scope);

  const spec = loadConfiguration(status.accepted, identity.name)?.spec ?? validSpecOf(group);
  // The API server does not ask the admission policy when it deletes the objects of a deleted CRD.
  const retains = deletionPolicy === "Retain" || deletionProtection;
  if (!retains) {
    checkDeletionPolicyIsKnown(group);
    return deleteResources(scope, identity, spec, deletedAt);
  }
  const outcome = await retainResources(scope, identity, spec, deletedAt);
  if (outcome === "gone" && deletionProtection) {
    const message =
      `The group was deleted despite spec.deletionProtection, so the stack ${stackNameOf(identity)} and its nodes ` +
      "are kept. Apply the group again to adopt them.";
    scope.context.recordEvent({ type: "Warning", reason: "ProtectedGroupRetained", message });
  }
  return outcome;
}

function validSpecOf(group: InstanceGroup): GroupSpec | undefined {
  const read = readSpec(group);
  return read.ok ? read.spec : undefined;
}

/** Leaves the stack without a surge and with usable nodes, because nobody would tidy up afterwards. */
async function retainResources(
  scope: Scope,
  identity: Identity,
  spec: GroupSpec | undefined,
  deletedAt: number,
): Promise<Outcome | "gone"> {
  const { context, cache, status } = scope;
  const group = await observeGroup(context, identity, cache.warmPoolExits, context.signal).catch(ignoreForeign);
  if (!group) return "gone";
  const now = context.clock.now();
  const hasRecordedSurge = parseState(stateTagOf(group.scalingGroup, cache.stateTag, now)).rollout !== undefined;
  const mayHaveSurge = status.rollout ? isRolling(status.rollout) : hasRecordedSurge;
  if (mayHaveSurge && now < deletedAt + deletionTimeoutMs(spec)) return converge(scope);

  await resumeLaunches(context, deletedGroupOf(scope, group, spec));
  await endTakeover(scope, identity, group, { deletesNodes: false });
  const plainNodes = new Map(group.instances.map(({ id }) => [id, PLAIN_NODE]));
  await drainWithoutRollout(scope, group, { spec: undefined }, { nodeStates: plainNodes });
  return "gone";
}

function deletedGroupOf(
  { context, cache, status }: Scope,
  group: ObservedGroup,
  spec: GroupSpec | undefined,
): DeletedGroup {
  const { name, scalingGroup } = group;
  const recorded = parseState(stateTagOf(scalingGroup, cache.stateTag, context.clock.now()));
  const write = async (heldProcesses: readonly string[]): Promise<boolean> =>
    scalingGroup !== undefined && writeStateTag(context, scalingGroup, { ...recorded, heldProcesses }, cache.stateTag);
  const notices = noticesOf(context.notices.forGroup(name), status);
  return { group, spec, status, notices, stateTag: { heldProcesses: recorded.heldProcesses, write } };
}

async function endTakeover(
  scope: Scope,
  identity: Identity,
  group: ObservedGroup | undefined,
  { deletesNodes }: { readonly deletesNodes: boolean },
): Promise<void> {
  const { context, cache, status } = scope;
  const recorded = parseState(stateTagOf(group?.scalingGroup, cache.stateTag, context.clock.now()));
  const record = status.takeover ?? rebuildTakeover(recorded.takeover, controlsOf(scope.group).replaces);
  scope.apply(await abandonTakeover(context, { identity, record, deletesNodes }));
}

function ignoreForeign(error: unknown): undefined {
  if (isForeignError(error)) return undefined;
  throw error;
}

/** Drains the nodes, deletes the stack, and removes the managed role from aws-auth. */
async function deleteResources(
  scope: Scope,
  identity: Identity,
  spec: GroupSpec | undefined,
  deletedAt: number,
): Promise<Outcome | "gone"> {
  const { context, cache } = scope;
  const group = await observeOwnGroup(scope, identity);
  // The last attempt to create the stack matters only while no stack of this name can be seen.
  if (!group || group.stack) scope.apply({ status: { stackAttempt: undefined } });

  if (group?.stack) checkManagedRoleIsUnshared(context, scope.group, identity);
  await endTakeover(scope, identity, group, { deletesNodes: true });
  // One time serves both steps, so that a retry cannot become due between the check of the nodes and the call.
  const now = context.clock.now();
  if (group?.stack) {
    const deletesNext = isDeleteDue(group.stack, scope.status.stackRepair, now);
    await drainAllNodes(scope, group, { spec, deletedAt, deletesNext });
    if (isDraining(scope.status)) {
      const summary = drainSummary(scope.status.drains, Infinity, context.clock.now());
      return { summary, error: await trySuspendLaunches(scope, group, spec) };
    }
    if (!deleteWasSent(scope)) {
      if (await hasGainedInstance(scope, group)) {
        await scope.saveBeforeActing();
        return "decide-again";
      }
      // An instance without a Node has had no drain, and deleting the stack may not wait for its hook.
      const undrainedIds = group.instances.filter((one) => isActive(one) && !one.node).map(({ id }) => id);
      await context.nodes.confirmNoNode(undrainedIds, context.signal);
    }
    scope.apply(await releaseWarmInstances(context, group));
  }
  const unfinished =
    (group && (await deleteStack(context, group, scope.status.stackRepair, cache.stackFailure, now))) ??
    waitForUnseenStack(scope.status.stackAttempt, context.clock.now());
  if (unfinished) {
    const { summary, error, ...result } = unfinished;
    scope.apply(result);
    return { summary, error };
  }
  await revokeManagedRole(context, identity);
  return "gone";
}

interface DeletionDrain {
  readonly spec: GroupSpec | undefined;
  readonly deletedAt: number;
  /** DeleteStack is due as soon as every node is empty. */
  readonly deletesNext: boolean;
}

async function drainAllNodes(
  scope: Scope,
  group: ObservedGroup,
  { spec, deletedAt, deletesNext }: DeletionDrain,
): Promise<void> {
  const deletionStartedAt = scope.status.deletionStartedAt ?? toTimestamp(scope.context.clock.now());
  scope.apply({ status: { deletionStartedAt } });
  const view = { spec, deletionPolicy: "Delete", deletedAt, deletionStartedAt: Date.parse(deletionStartedAt) } as const;
  const hadDrainedNodes = drainedInstanceIds(scope.status.drains).size > 0;
  try {
    await drainWithoutRollout(scope, group, view);
    // The nodes that were drained earlier may have pods again, and deleting the stack may not wait for their hooks.
    if (hadDrainedNodes && deletesNext && !isDraining(scope.status)) {
      await drainWithoutRollout(scope, group, view, { isLastChance: true });
    }
  } catch (drainError) {
    // A drain can keep failing for long, and AWS would replace the instances that the group loses meanwhile.
    if (isDraining(scope.status)) await trySuspendLaunches(scope, group, spec);
    throw drainError;
  }
}

/** Gives the error if it fails. */
async function trySuspendLaunches(
  scope: Scope,
  group: ObservedGroup,
  spec: GroupSpec | undefined,
): Promise<Error | undefined> {
  try {
    scope.apply(await suspendLaunches(scope.context, deletedGroupOf(scope, group, spec)));
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

function deleteWasSent({ status }: Scope): boolean {
  return status.stackRepair !== undefined;
}

/** A drain can outlast the last read of the scaling group, and its evicted pods make cluster-autoscaler add nodes. */
async function hasGainedInstance(
  { context }: Scope,
  { name, snapshot, scalingGroup }: ObservedGroup,
): Promise<boolean> {
  const { clock, scalingGroups, signal } = context;
  if (!snapshot || !scalingGroup) return false;
  if (clock.now() - snapshot.readAt > MIN_TIME_TO_JOIN_MS) await scalingGroups.refresh(name, signal);
  const knownIds = new Set(scalingGroup.instances.map(({ id }) => id));
  return scalingGroups.get(name)?.group?.instances.some(({ id }) => !knownIds.has(id)) === true;
}

/** Gives undefined when the stack of this name is someone else's. */
async function observeOwnGroup(scope: Scope, identity: Identity): Promise<ObservedGroup | undefined> {
  const { context, cache } = scope;
  const { stacks, scalingGroups, signal } = context;
  const name = stackNameOf(identity);
  const isFirstStep = scope.status.currentState !== "Deleting";
  // The backoff from repairing the live stack must not delay its deletion.
  if (isFirstStep) scope.apply({ status: { stackRepair: undefined } });
  // The shared polls may not show a stack whose creation got no reply, or an instance that has just launched.
  if (!stacks.get(name) && !deleteWasSent(scope)) await stacks.refresh(name, signal);
  else if (isFirstStep) await scalingGroups.refresh(name, signal);
  return observeGroup(context, identity, cache.warmPoolExits, signal).catch(ignoreForeign);
}
