import type { ShutdownCause } from "../../machines";
import type { Subnet } from "../ec2/network";
import type { Group, Member } from "./group";
import { launch } from "./launch";
import { capacityOf, isTerminating, leaveWarmPool, terminate } from "./lifecycle";
import { onDemandTarget, subnetsOf, tryResolveLaunchPlan } from "./settings";

/** Does everything that Auto Scaling does on its own to bring a group to its desired state. */
export function scale(group: Group): void {
  if (group.deleting) return terminateAll(group);

  const plan = tryResolveLaunchPlan(group.dependencies.launchTemplates, group.settings);
  const desiredOnDemand = plan ? onDemandTarget(plan, group.desired) : group.desired;
  const active = [...group.members].filter((member) => !member.warm && !isTerminating(member));
  const replaced = chooseInstancesToReplace(group, active, desiredOnDemand);
  const kept = active.filter((member) => !replaced.has(member));

  if (capacityOf(kept) >= group.desired) group.failingSince = undefined;
  if (!group.suspended.has("Launch")) scaleOut(group, kept, desiredOnDemand);
  if (!group.suspended.has("Terminate")) {
    terminateReplaced(group, active, replaced);
    scaleIn(group, kept, desiredOnDemand);
  }
  if (replaced.size === 0) rebalanceZones(group, kept);
  resizeWarmPool(group);
}

/** While `Terminate` is suspended, the instances in service stay, and so the group's deletion does not end. */
function terminateAll(group: Group): void {
  for (const member of group.members) {
    if (member.state !== "InService" || !group.suspended.has("Terminate")) terminate(member, "group-deleted");
    if (group.dependencies.behaviour.groupDeletionWaitsForHooks) continue;
    for (const lifecycleAction of member.lifecycleActions.values()) lifecycleAction.complete("CONTINUE");
  }
}

function zoneCounter(members: readonly Member[]): (subnet: Subnet) => number {
  const counts = new Map<string, number>();
  for (const { instance } of members) {
    const zone = instance.subnet.AvailabilityZone;
    counts.set(zone, (counts.get(zone) ?? 0) + 1);
  }
  return (subnet) => counts.get(subnet.AvailabilityZone) ?? 0;
}

function subnetsByFewestInstances(group: Group, members: readonly Member[]): Subnet[] {
  const count = zoneCounter(members);
  const subnets = subnetsOf(group.settings);
  if (!group.dependencies.behaviour.firstZoneWinsTies) subnets.reverse();
  return subnets.sort((a, b) => count(a) - count(b));
}

/**
 * Sorts by the zone with the most instances, then by the oldest launch template version, then by the oldest instance.
 * Instances that are protected from scale-in are left out.
 */
function inTerminationOrder(members: readonly Member[]): Member[] {
  const count = zoneCounter(members);
  const versionOf = ({ template }: Member): number => Number(template?.Version ?? 0);
  const unprotected = members.filter((member) => !member.protectedFromScaleIn);
  return unprotected.toSorted(
    (a, b) => count(b.instance.subnet) - count(a.instance.subnet) || versionOf(a) - versionOf(b),
  );
}

function onDemandOnly(members: readonly Member[]): Member[] {
  return members.filter((member) => !member.spot);
}

/**
 * Auto Scaling replaces an instance because zone or capacity rebalancing has chosen it, because its subnet was removed
 * from the group, or because it does not fit a new on-demand share.
 */
function chooseInstancesToReplace(
  group: Group,
  active: readonly Member[],
  desiredOnDemand: number,
): Map<Member, ShutdownCause> {
  const replaced = new Map<Member, ShutdownCause>();
  for (const member of active) {
    if (member.replacedByRebalance) replaced.set(member, "rebalance");
    else if (!group.settings.subnetIds.includes(member.instance.subnet.SubnetId)) replaced.set(member, "replacement");
  }
  if (!group.adjustingOnDemandShare) return replaced;

  const staying = active.filter((member) => !replaced.has(member));
  group.adjustingOnDemandShare = false;
  for (const spot of [true, false]) {
    const ofCapacityType = staying.filter((member) => member.spot === spot);
    let surplus = capacityOf(ofCapacityType) - (spot ? group.desired - desiredOnDemand : desiredOnDemand);
    for (const member of ofCapacityType) {
      surplus -= capacityOf([member]);
      if (surplus < 0) break;
      replaced.set(member, "replacement");
      group.adjustingOnDemandShare = true;
    }
  }
  return replaced;
}

function scaleOut(group: Group, kept: Member[], desiredOnDemand: number): void {
  while (capacityOf(kept) < group.desired) {
    const warmed = [...group.members].find(
      (member) => member.warm && !isTerminating(member) && !member.state.startsWith("Pending"),
    );
    if (warmed) leaveWarmPool(warmed);
    else if (group.backingOff) return;
    const spot = capacityOf(onDemandOnly(kept)) >= desiredOnDemand;
    const added = warmed ?? launch(group, { spot, warm: false, subnets: subnetsByFewestInstances(group, kept) });
    if (!added) return;
    kept.push(added);
  }
}

/** A replaced instance is terminated only when the other instances in service cover the desired capacity. */
function terminateReplaced(
  group: Group,
  active: readonly Member[],
  replaced: ReadonlyMap<Member, ShutdownCause>,
): void {
  for (const [member, cause] of replaced) {
    const others = active.filter((other) => other !== member && other.state === "InService");
    if (capacityOf(others) >= group.desired) terminate(member, cause);
  }
}

function scaleIn(group: Group, kept: readonly Member[], desiredOnDemand: number): void {
  // Auto Scaling waits for pending launches to finish before it scales in.
  if (kept.some(({ state }) => state === "Pending")) return;
  for (let remaining = kept; capacityOf(remaining) > group.desired;) {
    const surplus = capacityOf(remaining) - group.desired;
    const spot = capacityOf(onDemandOnly(remaining)) <= desiredOnDemand;
    const candidate = inTerminationOrder(remaining).find(
      (member) => capacityOf([member]) <= surplus && (!group.settings.MixedInstancesPolicy || member.spot === spot),
    );
    if (!candidate) return;
    terminate(candidate, "scale-in");
    remaining = remaining.filter((member) => member !== candidate);
  }
}

function rebalanceZones(group: Group, kept: readonly Member[]): void {
  const isSuspended = ["AZRebalance", "Launch", "Terminate"].some((process) => group.suspended.has(process));
  if (isSuspended || group.backingOff || [...group.members].some(({ warm, state }) => !warm && state !== "InService"))
    return;
  const [candidate] = inTerminationOrder(kept);
  const plan = tryResolveLaunchPlan(group.dependencies.launchTemplates, group.settings);
  if (!candidate || !plan) return;
  const count = zoneCounter(kept);
  const subnets = subnetsByFewestInstances(group, kept).filter(
    (subnet) => count(candidate.instance.subnet) - count(subnet) > 1,
  );
  if (subnets.length === 0) return;
  const spot =
    capacityOf(onDemandOnly(kept).filter((member) => member !== candidate)) >= onDemandTarget(plan, group.desired);
  if (launch(group, { spot, warm: false, subnets, quiet: true })) candidate.replacedByRebalance = true;
}

function resizeWarmPool(group: Group): void {
  const pool = [...group.members].filter((member) => member.warm && !isTerminating(member));
  const { MinSize = 0, MaxGroupPreparedCapacity: prepared = -1 } = group.warmPool ?? { MaxGroupPreparedCapacity: 0 };
  const wanted = Math.max(MinSize, (prepared === -1 ? group.settings.MaxSize : prepared) - group.desired);
  for (const member of pool.slice(wanted)) terminate(member, "scale-in");
  while (pool.length < wanted && !group.backingOff && !group.suspended.has("Launch")) {
    const added = launch(group, { spot: false, warm: true, subnets: subnetsByFewestInstances(group, pool) });
    if (added) pool.push(added);
  }
}
