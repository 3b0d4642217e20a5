import { isDeepStrictEqual } from "node:util";
import type { GroupSettings, LifecycleHook } from "../autoscaling/settings";
import { mergeTags, type Tag } from "../shapes";
import type { ActionName, Call } from "./actions";
import type { CallParameters } from "./request";

/** A stack resource, before or after a change. */
export interface ResourceState<Properties = unknown> {
  /** Before the resource is created, this is the name that CloudFormation would generate. */
  readonly id: string;
  readonly properties: Properties;
  readonly stackTags: readonly Tag[];
  readonly systemTags: readonly Tag[];
}

export interface Handlers<Properties = unknown> {
  create(resource: ResourceState<Properties>): Call[];
  update(resource: ResourceState<Properties>, previous: ResourceState<Properties>): Call[];
  delete(resource: ResourceState<Properties>): Call[];
}

function calls(parameters: CallParameters, ...actions: (ActionName | false)[]): Call[] {
  return actions.flatMap((action) => (action ? [{ action, parameters }] : []));
}

/** The items that the other list does not have. */
function without<Item>(items: readonly Item[] = [], others: readonly Item[] = []): Item[] {
  return items.filter((item) => !others.some((other) => isDeepStrictEqual(item, other)));
}

type Tagged = ResourceState<{ readonly Tags: readonly Tag[] }>;

function tagsOf({ stackTags, properties }: Tagged): Tag[] {
  return mergeTags(stackTags, properties.Tags);
}

/** A handler sends only the tags that have changed. */
function retag(named: CallParameters, resource: Tagged, previous: Tagged, tag: ActionName, untag: ActionName): Call[] {
  const tags = tagsOf(resource);
  const changed = without(tags, tagsOf(previous));
  const removed = tagsOf(previous).filter(({ Key }) => !tags.some((kept) => kept.Key === Key));
  return [
    ...calls({ ...named, Tags: changed }, changed.length > 0 && tag),
    ...calls({ ...named, Tags: removed }, removed.length > 0 && untag),
  ];
}

const launchTemplate: Handlers<{ TagSpecifications: { Tags: Tag[] }[] }> = {
  create: ({ properties }) =>
    calls(
      { Tags: properties.TagSpecifications.flatMap(({ Tags }) => Tags) },
      "ec2:CreateLaunchTemplate",
      "ec2:DescribeLaunchTemplates",
    ),
  update: ({ id }) => calls({ LaunchTemplateId: id }, "ec2:CreateLaunchTemplateVersion", "ec2:DescribeLaunchTemplates"),
  delete: ({ id, systemTags }) =>
    calls(
      { LaunchTemplateId: id, Tags: [...systemTags] },
      "ec2:DescribeLaunchTemplates",
      "ec2:DeleteTags",
      "ec2:DeleteLaunchTemplate",
    ),
};

interface GroupProperties extends Pick<GroupSettings, "LaunchTemplate" | "MixedInstancesPolicy"> {
  readonly AutoScalingGroupName?: string;
  readonly VPCZoneIdentifier: readonly string[];
  readonly Tags: readonly Tag[];
  readonly LifecycleHookSpecificationList: readonly LifecycleHook[];
  readonly MetricsCollection: readonly object[];
}

const GROUP_READS = [
  "autoscaling:DescribeAutoScalingGroups",
  "autoscaling:DescribeLifecycleHooks",
  "autoscaling:DescribeScalingActivities",
] as const;

function groupParameters({ id, properties }: ResourceState<GroupProperties>): CallParameters {
  const { AutoScalingGroupName = id, LaunchTemplate, MixedInstancesPolicy, VPCZoneIdentifier } = properties;
  return { AutoScalingGroupName, LaunchTemplate, MixedInstancesPolicy, VPCZoneIdentifier: VPCZoneIdentifier.join() };
}

function hookAndMetricCalls(named: CallParameters, wanted: GroupProperties, previous?: GroupProperties): Call[] {
  const hookNames = (properties?: GroupProperties): string[] | undefined =>
    properties?.LifecycleHookSpecificationList.map(({ LifecycleHookName }) => LifecycleHookName);
  const changedHooks = without(wanted.LifecycleHookSpecificationList, previous?.LifecycleHookSpecificationList);
  return [
    ...changedHooks.flatMap(({ RoleARN }) => calls({ ...named, RoleARN }, "autoscaling:PutLifecycleHook")),
    ...calls(
      named,
      without(hookNames(previous), hookNames(wanted)).length > 0 && "autoscaling:DeleteLifecycleHook",
      without(wanted.MetricsCollection, previous?.MetricsCollection).length > 0 &&
        "autoscaling:EnableMetricsCollection",
      without(previous?.MetricsCollection, wanted.MetricsCollection).length > 0 &&
        "autoscaling:DisableMetricsCollection",
    ),
  ];
}

const scalingGroup: Handlers<GroupProperties> = {
  create(group) {
    const parameters = { ...groupParameters(group), Tags: [...group.systemTags, ...tagsOf(group)] };
    return [
      ...calls(parameters, "autoscaling:CreateAutoScalingGroup", ...GROUP_READS),
      ...hookAndMetricCalls(parameters, group.properties),
    ];
  },
  update(group, previous) {
    const parameters = groupParameters(group);
    return [
      ...calls(parameters, "autoscaling:UpdateAutoScalingGroup", ...GROUP_READS),
      ...retag(parameters, group, previous, "autoscaling:CreateOrUpdateTags", "autoscaling:DeleteTags"),
      ...hookAndMetricCalls(parameters, group.properties, previous.properties),
    ];
  },
  delete: ({ id }) =>
    calls(
      { AutoScalingGroupName: id },
      "autoscaling:UpdateAutoScalingGroup",
      "autoscaling:DeleteAutoScalingGroup",
      ...GROUP_READS,
    ),
};

const warmPool: Handlers<{ AutoScalingGroupName: string }> = {
  create: ({ properties }) => calls(properties, "autoscaling:PutWarmPool", "autoscaling:DescribeWarmPool"),
  update: (pool) => warmPool.create(pool),
  delete: ({ properties }) => calls(properties, "autoscaling:DeleteWarmPool", "autoscaling:DescribeWarmPool"),
};

interface RoleProperties {
  readonly RoleName?: string;
  readonly Path: string;
  readonly AssumeRolePolicyDocument: unknown;
  readonly Description?: string;
  readonly ManagedPolicyArns?: readonly string[];
  readonly Policies?: readonly object[];
  readonly PermissionsBoundary?: string;
  readonly Tags: readonly Tag[];
}

const ROLE_READS = ["iam:GetRole", "iam:ListAttachedRolePolicies", "iam:ListRolePolicies"] as const;

function policyCalls(named: CallParameters, wanted?: RoleProperties, previous?: RoleProperties): Call[] {
  const attached = without(wanted?.ManagedPolicyArns, previous?.ManagedPolicyArns);
  const detached = without(previous?.ManagedPolicyArns, wanted?.ManagedPolicyArns);
  return [
    ...attached.flatMap((PolicyArn) => calls({ ...named, PolicyArn }, "iam:AttachRolePolicy")),
    ...detached.flatMap((PolicyArn) => calls({ ...named, PolicyArn }, "iam:DetachRolePolicy")),
    ...calls(
      named,
      without(wanted?.Policies, previous?.Policies).length > 0 && "iam:PutRolePolicy",
      without(previous?.Policies, wanted?.Policies).length > 0 && "iam:DeleteRolePolicy",
    ),
  ];
}

const role: Handlers<RoleProperties> = {
  create(resource) {
    const { RoleName = resource.id, Path, PermissionsBoundary } = resource.properties;
    const parameters = { RoleName, Path, PermissionsBoundary, Tags: tagsOf(resource) };
    return [...calls(parameters, "iam:CreateRole", ...ROLE_READS), ...policyCalls(parameters, resource.properties)];
  },
  update(resource, previous) {
    const named = { RoleName: resource.id };
    const { PermissionsBoundary } = resource.properties;
    const hasChanged = (name: keyof RoleProperties): boolean =>
      !isDeepStrictEqual(resource.properties[name], previous.properties[name]);
    const boundaryCalls = PermissionsBoundary
      ? calls({ ...named, PermissionsBoundary }, "iam:PutRolePermissionsBoundary")
      : calls(named, "iam:DeleteRolePermissionsBoundary");
    return [
      ...calls(
        named,
        ...ROLE_READS,
        hasChanged("AssumeRolePolicyDocument") && "iam:UpdateAssumeRolePolicy",
        hasChanged("Description") && "iam:UpdateRoleDescription",
      ),
      ...(hasChanged("PermissionsBoundary") ? boundaryCalls : []),
      ...policyCalls(named, resource.properties, previous.properties),
      ...retag(named, resource, previous, "iam:TagRole", "iam:UntagRole"),
    ];
  },
  delete: ({ id, properties }) => [
    ...policyCalls({ RoleName: id }, undefined, properties),
    ...calls({ RoleName: id }, ...ROLE_READS, "iam:DeleteRole"),
  ],
};

const instanceProfile: Handlers<{ InstanceProfileName?: string; Path: string; Roles: [string] }> = {
  create: ({ id, properties: { InstanceProfileName = id, Path, Roles } }) =>
    calls(
      { InstanceProfileName, Path, RoleName: Roles[0] },
      "iam:CreateInstanceProfile",
      "iam:AddRoleToInstanceProfile",
      "iam:GetInstanceProfile",
    ),
  update: ({ id, properties }) =>
    calls(
      { InstanceProfileName: id, RoleName: properties.Roles[0] },
      "iam:GetInstanceProfile",
      "iam:RemoveRoleFromInstanceProfile",
      "iam:AddRoleToInstanceProfile",
    ),
  delete: ({ id }) =>
    calls(
      { InstanceProfileName: id },
      "iam:GetInstanceProfile",
      "iam:RemoveRoleFromInstanceProfile",
      "iam:DeleteInstanceProfile",
    ),
};

interface EntryProperties {
  readonly ClusterName: string;
  readonly PrincipalArn: string;
  readonly Type: string;
  readonly Tags: readonly Tag[];
}

const ENTRY_READS = ["eks:DescribeAccessEntry", "eks:ListAssociatedAccessPolicies"] as const;

function entryParameters({ properties }: ResourceState<EntryProperties>): CallParameters {
  return { name: properties.ClusterName, principalArn: properties.PrincipalArn, type: properties.Type };
}

const accessEntry: Handlers<EntryProperties> = {
  create: (entry) => [
    ...calls({ ...entryParameters(entry), Tags: tagsOf(entry) }, "eks:CreateAccessEntry", ...ENTRY_READS),
    // The schema does not say which call carries CloudFormation's own tags. A separate call needs more rights, so the
    // simulator assumes one.
    ...calls({ ...entryParameters(entry), Tags: [...entry.systemTags] }, "eks:TagResource"),
  ],
  update: (entry, previous) => [
    ...calls(entryParameters(entry), ...ENTRY_READS),
    ...retag(entryParameters(entry), entry, previous, "eks:TagResource", "eks:UntagResource"),
  ],
  delete: (entry) => calls(entryParameters(entry), "eks:DescribeAccessEntry", "eks:DeleteAccessEntry"),
};

/**
 * The calls that CloudFormation makes for each type of resource. The schema of a type lists every permission that its
 * handlers may need. These are the ones that apply to the properties that the simulator models.
 */
export const handlersByType: ReadonlyMap<string, Handlers> = new Map<string, Handlers>([
  ["AWS::EC2::LaunchTemplate", launchTemplate],
  ["AWS::AutoScaling::AutoScalingGroup", scalingGroup],
  ["AWS::AutoScaling::WarmPool", warmPool],
  ["AWS::IAM::Role", role],
  ["AWS::IAM::InstanceProfile", instanceProfile],
  ["AWS::EKS::AccessEntry", accessEntry],
  ["AWS::CloudFormation::WaitConditionHandle", { create: () => [], update: () => [], delete: () => [] }],
]);
