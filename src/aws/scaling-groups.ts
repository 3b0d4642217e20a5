import {
  type AutoScalingGroup,
  DescribeAutoScalingGroupsCommand,
  type DescribeAutoScalingGroupsCommandInput,
  DescribeScalingActivitiesCommand,
  DescribeWarmPoolCommand,
  type LaunchTemplateSpecification,
} from "@aws-sdk/client-auto-scaling";
import type { WeightedType } from "../api/group-spec";
import type { AwsClients } from "./clients";
import { asSentence, unlessMissing } from "./errors";
import { allPages, inBatches, tagMap } from "./reads";
import type { UnchangedMembers } from "./unchanged-members";

export interface MixedPolicy {
  readonly instanceTypes: readonly WeightedType[];
  readonly onDemandBase: number;
  readonly spotPercent: number;
  readonly price: string | undefined;
  readonly allocation: string;
  readonly spotPools: number | undefined;
}

export interface TemplateVersion {
  readonly name: string;
  /** A number, `$Latest` or `$Default`. */
  readonly version: string;
}

/** The part of a scaling group that its stack owns. */
export interface ScalingSettings {
  readonly minSize: number;
  readonly maxSize: number;
  readonly subnets: readonly string[];
  readonly capacityRebalance: boolean;
  readonly launchTemplate: TemplateVersion | undefined;
  readonly mixed: MixedPolicy | undefined;
}

export interface ScalingInstance {
  readonly id: string;
  readonly lifecycleState: string;
  readonly zone: string;
  readonly type: string;
  readonly weight: number;
  readonly launchTemplate: TemplateVersion | undefined;
}

export interface ScalingGroup extends ScalingSettings {
  readonly name: string;
  readonly desired: number;
  readonly zones: readonly string[];
  readonly suspendedProcesses: readonly string[];
  readonly hasWarmPool?: boolean;
  readonly tags: Readonly<Record<string, string>>;
  readonly instances: readonly ScalingInstance[];
}

export interface LaunchFailure {
  readonly at: number;
  readonly message: string;
}

const PAGE_SIZE = 100;

/** Groups that carry the tag, with one of the values if any are given. AWS takes five values at most. */
export function listScalingGroups(
  aws: AwsClients,
  tag: { key: string; values?: readonly string[] },
  signal: AbortSignal,
  known?: UnchangedMembers<ScalingGroup>,
): Promise<ScalingGroup[]> {
  const filter = tag.values
    ? { Name: `tag:${tag.key}`, Values: [...tag.values] }
    : { Name: "tag-key", Values: [tag.key] };
  known?.startListing();
  return describe(aws, { Filters: [filter] }, signal, known);
}

export async function describeScalingGroups(
  aws: AwsClients,
  names: readonly string[],
  signal: AbortSignal,
  known?: UnchangedMembers<ScalingGroup>,
): Promise<ScalingGroup[]> {
  const batches = inBatches(names, PAGE_SIZE).map((batch) =>
    describe(aws, { AutoScalingGroupNames: batch }, signal, known),
  );
  return (await Promise.all(batches)).flat();
}

/** The newest launch that failed, if one is among the recent activities. */
export async function lastLaunchFailure(
  aws: AwsClients,
  name: string,
  abortSignal: AbortSignal,
): Promise<LaunchFailure | undefined> {
  const command = new DescribeScalingActivitiesCommand({ AutoScalingGroupName: name, MaxRecords: 20 });
  const { Activities = [] } = await aws.autoScaling.send(command, { abortSignal });
  const failed = Activities.find(({ StatusCode }) => StatusCode === "Failed" || StatusCode === "Cancelled");
  return (
    failed && {
      at: (failed.EndTime ?? failed.StartTime)?.getTime() ?? 0,
      message: asSentence(failed.StatusMessage ?? failed.Description),
    }
  );
}

/** The warm instances that wait in a terminating hook. */
export function heldWarmInstances(aws: AwsClients, name: string, abortSignal: AbortSignal): Promise<string[]> {
  return allPages(async (NextToken) => {
    const command = new DescribeWarmPoolCommand({ AutoScalingGroupName: name, NextToken });
    const page = await unlessMissing(aws.autoScaling.send(command, { abortSignal }));
    const held = (page?.Instances ?? []).filter(({ LifecycleState }) => LifecycleState === "Warmed:Terminating:Wait");
    return { items: held.map(({ InstanceId = "" }) => InstanceId), next: page?.NextToken };
  });
}

function describe(
  aws: AwsClients,
  input: DescribeAutoScalingGroupsCommandInput,
  abortSignal: AbortSignal,
  known?: UnchangedMembers<ScalingGroup>,
): Promise<ScalingGroup[]> {
  return allPages(async (NextToken) => {
    const command = new DescribeAutoScalingGroupsCommand({ ...input, MaxRecords: PAGE_SIZE, NextToken });
    const orRemembered = known?.intercept(command);
    const page = await aws.autoScaling.send(command, { abortSignal });
    // A string cut from a response keeps the whole response alive; a clone does not.
    const parsed = structuredClone((page.AutoScalingGroups ?? []).map(readGroup));
    return { items: orRemembered?.(parsed) ?? parsed, next: page.NextToken };
  });
}

function readGroup(group: AutoScalingGroup): ScalingGroup {
  const policy = group.MixedInstancesPolicy;
  const distribution = policy?.InstancesDistribution;
  return {
    name: group.AutoScalingGroupName ?? "",
    minSize: group.MinSize ?? 0,
    maxSize: group.MaxSize ?? 0,
    desired: group.DesiredCapacity ?? 0,
    subnets: (group.VPCZoneIdentifier ?? "").split(",").filter(Boolean).sort(),
    zones: group.AvailabilityZones ?? [],
    capacityRebalance: group.CapacityRebalance ?? false,
    launchTemplate: readVersion(policy?.LaunchTemplate?.LaunchTemplateSpecification ?? group.LaunchTemplate),
    mixed: policy && {
      instanceTypes: (policy.LaunchTemplate?.Overrides ?? []).map(({ InstanceType = "", WeightedCapacity }) =>
        WeightedCapacity ? { type: InstanceType, weight: Number(WeightedCapacity) } : { type: InstanceType },
      ),
      onDemandBase: distribution?.OnDemandBaseCapacity ?? 0,
      spotPercent: 100 - (distribution?.OnDemandPercentageAboveBaseCapacity ?? 100),
      price: distribution?.SpotMaxPrice || undefined,
      allocation: distribution?.SpotAllocationStrategy ?? "lowest-price",
      spotPools: distribution?.SpotInstancePools,
    },
    suspendedProcesses: (group.SuspendedProcesses ?? []).map(({ ProcessName = "" }) => ProcessName).sort(),
    hasWarmPool: group.WarmPoolConfiguration !== undefined,
    tags: tagMap(group.Tags),
    instances: (group.Instances ?? [])
      .map((instance) => ({
        id: instance.InstanceId ?? "",
        lifecycleState: instance.LifecycleState ?? "",
        zone: instance.AvailabilityZone ?? "",
        type: instance.InstanceType ?? "",
        weight: Number(instance.WeightedCapacity ?? 1),
        launchTemplate: readVersion(instance.LaunchTemplate),
      }))
      .sort((a, b) => (a.id < b.id ? -1 : 1)),
  };
}

function readVersion(template: LaunchTemplateSpecification | undefined): TemplateVersion | undefined {
  return template && { name: template.LaunchTemplateName ?? "", version: template.Version ?? "$Default" };
}
