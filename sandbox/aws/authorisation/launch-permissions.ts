import type { Account } from "../account";
import type { LaunchData } from "../ec2/launch-template-data";
import { resolveVersion } from "../ec2/launch-templates";
import { securityGroups, subnets } from "../ec2/network";
import { ACCOUNT_ID, REGION } from "../identifiers";
import type { Tag } from "../shapes";
import { type Call, type IamAction, iamActionTable } from "./actions";
import type { CallParameters } from "./request";
import type { ResourceTypeName } from "./resource-types";

type Target = NonNullable<Call["target"]>;

export function passRole(arn: string, PassedToService: string, { iam }: Account): Call {
  const target: Target = { type: "role", arn, tags: iam.roleByArn(arn)?.settings.Tags };
  return { action: "iam:PassRole", parameters: { PassedToService }, target };
}

function ec2Resource(type: ResourceTypeName, id: string, tags?: readonly Tag[]): Target {
  const account = type === "image" || type === "snapshot" ? "" : ACCOUNT_ID;
  return { type, arn: `arn:aws:ec2:${REGION}:${account}:${type}/${id}`, tags };
}

function resourcesNamedIn(data: LaunchData): Target[] {
  const named = (type: ResourceTypeName, id: string | undefined): Target[] => (id ? [ec2Resource(type, id)] : []);
  const reservation = data.CapacityReservationSpecification?.CapacityReservationTarget;
  return [
    ...named("image", data.ImageId),
    ...named("key-pair", data.KeyName),
    ...named("placement-group", data.Placement?.GroupName),
    ...named("capacity-reservation", reservation?.CapacityReservationId),
    ...(data.BlockDeviceMappings ?? []).flatMap(({ Ebs }) => named("snapshot", Ebs?.SnapshotId)),
  ];
}

/**
 * Auto Scaling launches under its own role. So it first checks, with a dry run, that whoever gives it a launch template
 * could have launched the same instance. It does not say which permission was missing.
 */
export function launchPermissions(
  operation: "RunInstances" | "CreateFleet",
  { LaunchTemplate, MixedInstancesPolicy }: CallParameters,
  subnetIds: readonly string[],
  account: Account,
): Call[] {
  const specification = LaunchTemplate ?? MixedInstancesPolicy?.LaunchTemplate?.LaunchTemplateSpecification;
  const template = specification && account.launchTemplates.find(specification);
  if (!template) return [];
  const { data } = resolveVersion(template, specification.Version);
  const tagged = data.TagSpecifications ?? [];
  const created = ["fleet", "instance", "network-interface", "volume", ...tagged.map((tags) => tags.ResourceType)];
  const usedGroups = securityGroups.filter(({ GroupId }) => data.SecurityGroupIds?.includes(GroupId));
  const usedSubnets = subnets.filter(({ SubnetId }) => subnetIds.includes(SubnetId));
  const targets: Target[] = [
    ec2Resource("launch-template", template.id, template.tags),
    ...resourcesNamedIn(data),
    ...usedGroups.map(({ GroupId, TagSet }) => ec2Resource("security-group", GroupId, TagSet)),
    ...usedSubnets.map(({ SubnetId, TagSet }) => ec2Resource("subnet", SubnetId, TagSet)),
    ...[...new Set(created)].map((type) => ec2Resource(type as ResourceTypeName, "*")),
  ];

  const action = `ec2:${operation}` as const;
  const { on = [] }: IamAction = iamActionTable[action];
  const calls = targets
    .filter(({ type }) => on.includes(type))
    .flatMap((target): Call[] => {
      const Tags = tagged.find(({ ResourceType }) => ResourceType === target.type)?.Tags;
      const launch: Call = { action, parameters: { Tags }, target };
      const tagging: Call = { action: "ec2:CreateTags", parameters: { Tags, CreateAction: operation }, target };
      return Tags ? [launch, tagging] : [launch];
    });
  const role = data.IamInstanceProfile && account.iam.findProfile(data.IamInstanceProfile)?.role;
  if (role) calls.push(passRole(role.Arn, "ec2.amazonaws.com", account));
  const refusal = `You are not authorized to use launch template: ${specification.LaunchTemplateName ?? template.id}`;
  return calls.map((call) => ({ ...call, refusal }));
}
