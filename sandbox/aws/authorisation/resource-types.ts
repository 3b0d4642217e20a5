import type { Account } from "../account";
import type { Stacks } from "../cloudformation/stacks";
import { ACCOUNT_ID, iamArn, REGION, regionalArn } from "../identifiers";
import type { Tag } from "../shapes";
import type { ConditionKey } from "./condition-keys";
import { type CallParameters, requestTags } from "./request";

export interface AccountState {
  readonly account: Account;
  /** Undefined for the calls that CloudFormation makes itself, which never name a stack. */
  readonly stacks?: Stacks;
}

export interface Resource {
  readonly arn: string;
  readonly tags?: readonly Tag[];
  /** What the resource adds to the request's parameters. */
  readonly attributes?: CallParameters;
  /** True if it does not exist. It then has no tags, so a policy that asks for one denies the call. */
  readonly missing?: boolean;
}

interface ResourceType {
  /** The condition keys that the resource brings to every action on it. */
  readonly keys: readonly ConditionKey[];
  /** The resources of this type that a call names. Types without it appear only in implied calls. */
  readonly find?: (parameters: CallParameters, state: AccountState) => Resource[];
}

const EC2_TAGS = ["aws:ResourceTag/", "ec2:ResourceTag/"] as const;

/** The names are those of AWS's Service Authorization Reference. */
export const resourceTypes = {
  stack: { keys: ["aws:ResourceTag/"], find: findStack },
  autoScalingGroup: { keys: ["aws:ResourceTag/", "autoscaling:ResourceTag/"], find: findScalingGroups },
  "launch-template": { keys: EC2_TAGS, find: findLaunchTemplate },
  "capacity-reservation": { keys: ["aws:ResourceTag/"] },
  image: { keys: EC2_TAGS },
  "key-pair": { keys: EC2_TAGS },
  "placement-group": { keys: EC2_TAGS },
  "security-group": { keys: EC2_TAGS },
  snapshot: { keys: EC2_TAGS },
  subnet: { keys: EC2_TAGS },
  // A launch creates these, so they have no tags yet.
  fleet: { keys: [] },
  instance: { keys: [] },
  "network-interface": { keys: [] },
  "spot-instances-request": { keys: [] },
  volume: { keys: [] },
  cluster: { keys: ["aws:ResourceTag/"], find: ({ name }) => [{ arn: regionalArn("eks", `cluster/${name}`) }] },
  "access-entry": { keys: ["aws:ResourceTag/", "eks:accessEntryType", "eks:principalArn"], find: findAccessEntry },
  podidentityassociation: {
    keys: ["aws:ResourceTag/"],
    find: ({ name, associationId }) => [{ arn: regionalArn("eks", `podidentityassociation/${name}/${associationId}`) }],
  },
  "rule-on-default-event-bus": {
    keys: ["aws:ResourceTag/"],
    find: ({ Name, Rule }) => [{ arn: regionalArn("events", `rule/${Name ?? Rule}`) }],
  },
  role: { keys: ["aws:ResourceTag/", "iam:ResourceTag/"], find: findRole },
  "instance-profile": { keys: ["aws:ResourceTag/"], find: findProfile },
  queue: { keys: ["aws:ResourceTag/"], find: findQueue },
  parameter: { keys: ["aws:ResourceTag/"], find: findParameters },
} satisfies Record<string, ResourceType>;

export type ResourceTypeName = keyof typeof resourceTypes;

export function findResources(name: ResourceTypeName, parameters: CallParameters, state: AccountState): Resource[] {
  const { find }: ResourceType = resourceTypes[name];
  if (!find) throw new Error(`The sandbox cannot tell which ${name} a call names`);
  return find(parameters, state);
}

function findStack({ StackName }: CallParameters, { stacks }: AccountState): Resource[] {
  if (StackName === undefined) return [{ arn: "*" }];
  const stack = stacks?.find(StackName);
  if (stack) return [{ arn: stack.id, tags: stack.revision.tags }];
  const arn = StackName.startsWith("arn:") ? StackName : regionalArn("cloudformation", `stack/${StackName}/*`);
  return [{ arn, missing: true }];
}

function findScalingGroups(parameters: CallParameters, { account: { groups } }: AccountState): Resource[] {
  const { AutoScalingGroupName, InstanceId, Tags = [] } = parameters;
  // An instance that is in no group leaves nothing to authorise, and the call fails as not found.
  const named = AutoScalingGroupName ?? groups.findMember(String(InstanceId))?.group.name;
  const names = named === undefined ? Tags.flatMap(({ ResourceId }) => ResourceId ?? []) : [named];
  return [...new Set(names)].map((name) => {
    const group = groups.find(name);
    if (group) return { arn: group.arn, tags: group.tags };
    return { arn: regionalArn("autoscaling", `autoScalingGroup:*:autoScalingGroupName/${name}`), missing: true };
  });
}

function findLaunchTemplate(parameters: CallParameters, { account }: AccountState): Resource[] {
  const { LaunchTemplateId: id, LaunchTemplateName: name } = parameters;
  const template = account.launchTemplates.find(
    typeof id === "string" ? { LaunchTemplateId: id } : { LaunchTemplateName: String(name) },
  );
  const arn = regionalArn("ec2", `launch-template/${template?.id ?? "*"}`);
  return [{ arn, tags: template?.tags, missing: !template }];
}

function findAccessEntry({ name = "", principalArn = "" }: CallParameters, { account }: AccountState): Resource[] {
  const entry = account.clusterNamed(name).findEntry(principalArn);
  if (entry) return [{ arn: entry.accessEntryArn, tags: requestTags(entry), attributes: { type: entry.type } }];
  const roleName = principalArn.split("/").at(-1);
  return [{ arn: regionalArn("eks", `access-entry/${name}/role/${ACCOUNT_ID}/${roleName}/*`), missing: true }];
}

function findRole({ RoleName = "", Path = "/", PolicySourceArn }: CallParameters, state: AccountState): Resource[] {
  const { iam } = state.account;
  const role = PolicySourceArn === undefined ? iam.findRole(RoleName) : iam.roleByArn(PolicySourceArn);
  if (!role) return [{ arn: PolicySourceArn ?? iamArn(`role${Path}${RoleName}`), missing: true }];
  const { Tags, PermissionsBoundary } = role.settings;
  return [{ arn: role.Arn, tags: Tags, attributes: { PermissionsBoundary } }];
}

function findProfile({ InstanceProfileName: Name, Path = "/" }: CallParameters, { account }: AccountState): Resource[] {
  const profile = account.iam.findProfile({ Name });
  return [{ arn: profile?.Arn ?? iamArn(`instance-profile${Path}${Name}`), missing: !profile }];
}

function findQueue({ QueueName, QueueUrl = "" }: CallParameters): Resource[] {
  return [{ arn: regionalArn("sqs", QueueName ?? QueueUrl.slice(QueueUrl.lastIndexOf("/") + 1)) }];
}

function findParameters({ Name = "", Names = [Name] }: CallParameters, { account }: AccountState): Resource[] {
  return Names.map((name) => {
    // AWS's public parameters belong to no account.
    const owner = name.startsWith("/aws/") ? "" : ACCOUNT_ID;
    const arn = `arn:aws:ssm:${REGION}:${owner}:parameter/${name.replace(/^\//, "")}`;
    return { arn, missing: !account.parameters.has(name) };
  });
}
