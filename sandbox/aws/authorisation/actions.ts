import type { ConditionKey } from "./condition-keys";
import type { CallParameters } from "./request";
import type { Resource, ResourceTypeName } from "./resource-types";

export interface IamAction {
  /**
   * The types of resource that the action is authorised on. A call without a `target` is checked against the first, or
   * against `*` if there is none.
   */
  readonly on?: readonly ResourceTypeName[];
  /** The condition keys that the request supplies. Those of the resource are in `resource-types.ts`. */
  readonly keys?: readonly ConditionKey[];
  /** True if the resource does not exist before the call. */
  readonly creates?: boolean;
}

const TAGS = ["aws:RequestTag/", "aws:TagKeys"] as const;
const BOUNDARY = "iam:PermissionsBoundary";
const SERVICE_ROLE = "cloudformation:RoleArn";
const LAUNCHED_FROM = ["image", "launch-template", "placement-group", "subnet"] as const;
const LAUNCHED = ["instance", "volume", "network-interface", "spot-instances-request"] as const;

/**
 * What IAM knows about each action. The rows follow AWS's Service Authorization Reference, and a test compares them
 * with it. They must never be written to suit a policy.
 */
export const iamActionTable = {
  "autoscaling:CompleteLifecycleAction": { on: ["autoScalingGroup"] },
  "autoscaling:CreateAutoScalingGroup": { on: ["autoScalingGroup"], keys: TAGS, creates: true },
  "autoscaling:CreateOrUpdateTags": { on: ["autoScalingGroup"], keys: TAGS },
  "autoscaling:DeleteAutoScalingGroup": { on: ["autoScalingGroup"] },
  "autoscaling:DeleteLifecycleHook": { on: ["autoScalingGroup"] },
  "autoscaling:DeleteTags": { on: ["autoScalingGroup"], keys: TAGS },
  "autoscaling:DeleteWarmPool": { on: ["autoScalingGroup"] },
  "autoscaling:DescribeAutoScalingGroups": {},
  "autoscaling:DescribeLaunchConfigurations": {},
  "autoscaling:DescribeLifecycleHooks": {},
  "autoscaling:DescribeScalingActivities": {},
  "autoscaling:DescribeWarmPool": {},
  "autoscaling:DisableMetricsCollection": { on: ["autoScalingGroup"] },
  "autoscaling:EnableMetricsCollection": { on: ["autoScalingGroup"] },
  "autoscaling:LaunchInstances": { on: ["autoScalingGroup"] },
  "autoscaling:PutLifecycleHook": { on: ["autoScalingGroup"] },
  "autoscaling:PutWarmPool": { on: ["autoScalingGroup"] },
  "autoscaling:RecordLifecycleActionHeartbeat": { on: ["autoScalingGroup"] },
  "autoscaling:ResumeProcesses": { on: ["autoScalingGroup"] },
  "autoscaling:SetDesiredCapacity": { on: ["autoScalingGroup"] },
  "autoscaling:SuspendProcesses": { on: ["autoScalingGroup"] },
  "autoscaling:TerminateInstanceInAutoScalingGroup": { on: ["autoScalingGroup"] },
  "autoscaling:UpdateAutoScalingGroup": { on: ["autoScalingGroup"] },

  "cloudformation:CancelUpdateStack": { on: ["stack"] },
  "cloudformation:ContinueUpdateRollback": { on: ["stack"], keys: [SERVICE_ROLE] },
  "cloudformation:CreateStack": { on: ["stack"], keys: [...TAGS, SERVICE_ROLE], creates: true },
  "cloudformation:DeleteStack": { on: ["stack"], keys: [SERVICE_ROLE] },
  "cloudformation:DescribeEvents": { on: ["stack"] },
  "cloudformation:DescribeStackEvents": { on: ["stack"] },
  "cloudformation:DescribeStackResources": { on: ["stack"] },
  "cloudformation:DescribeStacks": { on: ["stack"] },
  "cloudformation:GetTemplate": { on: ["stack"] },
  "cloudformation:ListStacks": {},
  "cloudformation:RollbackStack": { on: ["stack"], keys: [SERVICE_ROLE] },
  "cloudformation:TagResource": { on: ["stack"], keys: [...TAGS, "cloudformation:CreateAction"] },
  "cloudformation:UntagResource": { on: ["stack"], keys: ["aws:TagKeys", "cloudformation:CreateAction"] },
  "cloudformation:UpdateStack": { on: ["stack"], keys: [...TAGS, SERVICE_ROLE] },

  "ec2:CreateFleet": { on: ["fleet", "instance", "volume", ...LAUNCHED_FROM], keys: TAGS },
  "ec2:CreateLaunchTemplate": { on: ["launch-template"], keys: TAGS, creates: true },
  "ec2:CreateLaunchTemplateVersion": { on: ["launch-template"] },
  "ec2:CreateTags": { on: ["launch-template", ...LAUNCHED], keys: [...TAGS, "ec2:CreateAction"] },
  "ec2:DeleteLaunchTemplate": { on: ["launch-template"] },
  "ec2:DeleteLaunchTemplateVersions": { on: ["launch-template"] },
  "ec2:DeleteTags": { on: ["launch-template"], keys: TAGS },
  "ec2:DescribeImages": {},
  "ec2:DescribeInstanceTypeOfferings": {},
  "ec2:DescribeInstanceTypes": {},
  "ec2:DescribeInstances": {},
  "ec2:DescribeKeyPairs": {},
  "ec2:DescribeLaunchTemplateVersions": {},
  "ec2:DescribeLaunchTemplates": {},
  "ec2:DescribePlacementGroups": {},
  "ec2:DescribeRouteTables": {},
  "ec2:DescribeSecurityGroups": {},
  "ec2:DescribeSpotInstanceRequests": {},
  "ec2:DescribeSpotPriceHistory": {},
  "ec2:DescribeSubnets": {},
  "ec2:ModifyLaunchTemplate": { on: ["launch-template"] },
  "ec2:RunInstances": {
    on: [...LAUNCHED, ...LAUNCHED_FROM, "capacity-reservation", "key-pair", "security-group", "snapshot"],
    keys: TAGS,
  },

  "eks:CreateAccessEntry": { on: ["cluster"], keys: [...TAGS, "eks:accessEntryType", "eks:principalArn"] },
  "eks:DeleteAccessEntry": { on: ["access-entry"] },
  "eks:DescribeAccessEntry": { on: ["access-entry"] },
  "eks:DescribeCluster": { on: ["cluster"] },
  "eks:DescribePodIdentityAssociation": { on: ["podidentityassociation"] },
  "eks:ListAccessEntries": { on: ["cluster"] },
  "eks:ListAssociatedAccessPolicies": { on: ["access-entry"] },
  "eks:ListPodIdentityAssociations": { on: ["cluster"] },
  "eks:TagResource": { on: ["access-entry", "cluster"], keys: TAGS },
  "eks:UntagResource": { on: ["access-entry"], keys: ["aws:TagKeys"] },

  "events:DescribeRule": { on: ["rule-on-default-event-bus"] },
  "events:ListRuleNamesByTarget": {},
  "events:ListTargetsByRule": { on: ["rule-on-default-event-bus"] },
  "events:TestEventPattern": {},

  "iam:AddRoleToInstanceProfile": { on: ["instance-profile"] },
  "iam:AttachRolePolicy": { on: ["role"], keys: [BOUNDARY, "iam:PolicyARN"] },
  "iam:CreateInstanceProfile": { on: ["instance-profile"], keys: TAGS, creates: true },
  "iam:CreateRole": { on: ["role"], keys: [...TAGS, BOUNDARY], creates: true },
  "iam:CreateServiceLinkedRole": { on: ["role"], keys: ["iam:AWSServiceName"], creates: true },
  "iam:DeleteInstanceProfile": { on: ["instance-profile"] },
  "iam:DeleteRole": { on: ["role"], keys: [BOUNDARY] },
  "iam:DeleteRolePermissionsBoundary": { on: ["role"], keys: [BOUNDARY] },
  "iam:DeleteRolePolicy": { on: ["role"], keys: [BOUNDARY] },
  "iam:DetachRolePolicy": { on: ["role"], keys: [BOUNDARY, "iam:PolicyARN"] },
  "iam:GetInstanceProfile": { on: ["instance-profile"] },
  "iam:GetRole": { on: ["role"], keys: [BOUNDARY] },
  "iam:ListAttachedRolePolicies": { on: ["role"] },
  "iam:ListInstanceProfilesForRole": { on: ["role"] },
  "iam:ListRolePolicies": { on: ["role"] },
  "iam:PassRole": { on: ["role"], keys: ["iam:PassedToService"] },
  "iam:PutRolePermissionsBoundary": { on: ["role"], keys: [BOUNDARY] },
  "iam:PutRolePolicy": { on: ["role"], keys: [BOUNDARY] },
  "iam:RemoveRoleFromInstanceProfile": { on: ["instance-profile"] },
  "iam:SimulatePrincipalPolicy": { on: ["role"] },
  "iam:TagRole": { on: ["role"], keys: TAGS },
  "iam:UntagRole": { on: ["role"], keys: ["aws:TagKeys"] },
  "iam:UpdateAssumeRolePolicy": { on: ["role"], keys: [BOUNDARY] },
  "iam:UpdateRoleDescription": { on: ["role"], keys: [BOUNDARY] },

  "pricing:GetProducts": {},

  "sqs:DeleteMessage": { on: ["queue"] },
  "sqs:GetQueueAttributes": { on: ["queue"] },
  "sqs:GetQueueUrl": { on: ["queue"] },
  "sqs:ReceiveMessage": { on: ["queue"] },
  "sqs:SendMessage": { on: ["queue"] },

  "ssm:GetParameter": { on: ["parameter"] },
  "ssm:GetParameters": { on: ["parameter"] },
} satisfies Record<string, IamAction>;

export type ActionName = keyof typeof iamActionTable;

/** One action that IAM has to allow. */
export interface Call {
  readonly action: ActionName;
  readonly parameters: CallParameters;
  /** The resource, if it is not the one that the parameters name. */
  readonly target?: Resource & { readonly type: ResourceTypeName };
  /** Replaces the usual message of a denial, for a service that does not say which action was denied. */
  readonly refusal?: string;
}

/** The action that authorises an API operation. Undefined for the one operation that needs no permission. */
export function actionFor(service: string, operation: string): ActionName | undefined {
  if (service === "sts" && operation === "GetCallerIdentity") return undefined;
  // SQS's batch operations have no actions of their own.
  const action = `${service}:${service === "sqs" ? operation.replace(/Batch$/, "") : operation}`;
  if (action in iamActionTable) return action as ActionName;
  throw new Error(`The sandbox cannot authorise ${action}. Add a row to sandbox/aws/authorisation/actions.ts`);
}
