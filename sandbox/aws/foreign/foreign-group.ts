import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Account } from "../account";
import { type GroupSettings, hookShape, mixedPolicyShape, warmPoolShape } from "../autoscaling/settings";
import { type LaunchData, launchDataShape } from "../ec2/launch-template-data";
import { securityGroups, subnets } from "../ec2/network";
import { validationError } from "../errors";
import { CLUSTER_NAME, randomHex, regionalArn } from "../identifiers";
import { integer } from "../shapes";
import { conventionsOf, type ToolConventions, TOOLS } from "./tools";
import { joiningUserData } from "./user-data";

const textMap = z.record(z.string(), z.string());

export const foreignGroupShape = z.strictObject({
  tool: z.enum(TOOLS),
  name: z.string().min(1),
  namespace: z.string().default("default"),
  cluster: z.string().default(CLUSTER_NAME),
  minSize: integer().default(2),
  maxSize: integer().default(6),
  desired: integer().optional(),
  subnets: z.array(z.string()).default(subnets.slice(0, 3).map(({ SubnetId }) => SubnetId)),
  labels: textMap.default({}),
  taints: z.array(z.string()).default([]),
  tags: textMap.default({}),
  launchConfiguration: z.boolean().default(false),
  launchTemplateData: launchDataShape.default({}),
  overrides: mixedPolicyShape.shape.LaunchTemplate.shape.Overrides,
  instancesDistribution: mixedPolicyShape.shape.InstancesDistribution,
  protectedFromScaleIn: z.boolean().default(false),
  suspendedProcesses: z.array(z.string()).default([]),
  hooks: z.array(hookShape).default([]),
  warmPool: warmPoolShape.optional(),
});
type ForeignGroup = z.output<typeof foreignGroupShape>;

/** Makes a scaling group as another tool would have left it, with a node role of its own and nodes that join. */
export function createForeignGroup(account: Account, wanted: ForeignGroup): { name: string; roleName: string } {
  const conventions = conventionsOf(wanted.tool, wanted);
  const roleName = `${wanted.tool}-nodes-${randomHex(8)}`;
  const data = launchDataOf(account, wanted, conventions, createNodeRole(account, wanted.cluster, roleName));
  const settings: GroupSettings = {
    MinSize: wanted.minSize,
    MaxSize: wanted.maxSize,
    subnetIds: wanted.subnets,
    NewInstancesProtectedFromScaleIn: wanted.protectedFromScaleIn,
    ...createLaunchSource(account, wanted, conventions, data),
  };
  const group = account.groups.create(conventions.scalingGroupName, settings, wanted.desired);
  group.setHooks(wanted.hooks);
  group.warmPool = wanted.warmPool;
  for (const process of wanted.suspendedProcesses)
    group.suspended.set(process, `User suspended at ${new Date().toISOString()}`);
  const tags = Object.entries({ ...conventions.tags, ...wanted.tags });
  group.setTags(tags.map(([Key, Value]) => ({ Key, Value, PropagateAtLaunch: true })));
  return { name: group.name, roleName };
}

/** Returns the ARN of the role's instance profile. In CONFIG_MAP mode, the caller has to map the role in aws-auth. */
function createNodeRole(account: Account, clusterName: string, roleName: string): string {
  const { iam } = account;
  const cluster = account.clusterNamed(clusterName);
  iam.createRole(roleName, "/", iam.role("sandbox-nodes").settings);
  iam.createProfile(roleName, "/", roleName);
  if (cluster.authenticationMode() !== "CONFIG_MAP")
    cluster.createEntry({ principalArn: iam.role(roleName).Arn, type: "EC2_LINUX", tags: {}, token: undefined });
  return iam.profile(roleName).Arn;
}

function launchDataOf(
  account: Account,
  wanted: ForeignGroup,
  conventions: ToolConventions,
  profileArn: string,
): LaunchData {
  const { ImageId = "ami-0000000000000a001", ...given } = wanted.launchTemplateData;
  const image = account.images.get(ImageId);
  if (!image) throw validationError(`The image id '[${ImageId}]' does not exist`);
  const registration = { labels: { ...conventions.labels, ...wanted.labels }, taints: wanted.taints };
  const cluster = account.clusterNamed(wanted.cluster).cluster();
  return {
    ImageId,
    InstanceType: "m5.large",
    SecurityGroupIds: securityGroups.slice(0, 1).map(({ GroupId }) => GroupId),
    IamInstanceProfile: { Arn: profileArn },
    ...given,
    UserData: given.UserData ?? Buffer.from(joiningUserData(image.os, cluster, registration)).toString("base64"),
  };
}

function createLaunchSource(
  account: Account,
  { launchConfiguration, overrides, instancesDistribution }: ForeignGroup,
  { templateName: name, version }: ToolConventions,
  data: LaunchData,
): Pick<GroupSettings, "launchConfiguration" | "LaunchTemplate" | "MixedInstancesPolicy"> {
  const isMixed = overrides !== undefined || instancesDistribution !== undefined;
  if (launchConfiguration) {
    if (isMixed) throw validationError("A mixed instances policy must specify a launch template.");
    const arn = regionalArn("autoscaling", `launchConfiguration:${randomUUID()}:launchConfigurationName/${name}`);
    const created = { name, arn, created: new Date(), data };
    account.launchConfigurations.set(name, created);
    return { launchConfiguration: created };
  }
  const specification = { LaunchTemplateId: account.launchTemplates.create(name, [], { data }), Version: version };
  if (!isMixed) return { LaunchTemplate: specification };
  return {
    MixedInstancesPolicy: {
      LaunchTemplate: { LaunchTemplateSpecification: specification, Overrides: overrides },
      InstancesDistribution: instancesDistribution,
    },
  };
}
