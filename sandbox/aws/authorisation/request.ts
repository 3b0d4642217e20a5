import { z } from "zod";
import { list, type Tag, text } from "../shapes";

const specificationShape = z.object({
  LaunchTemplateId: text.optional(),
  LaunchTemplateName: text.optional(),
  Version: text.default("$Default"),
});

/** The parameters, of any action, that decide which resources and condition keys IAM sees. The rest are dropped. */
export const parametersShape = z
  .object({
    StackName: text,
    RoleARN: text,
    AutoScalingGroupName: text,
    InstanceId: z.unknown(),
    VPCZoneIdentifier: text,
    LaunchTemplate: specificationShape,
    MixedInstancesPolicy: z.object({
      LaunchTemplate: z.object({ LaunchTemplateSpecification: specificationShape }).optional(),
    }),
    LaunchTemplateId: z.unknown(),
    LaunchTemplateName: z.unknown(),
    RoleName: text,
    InstanceProfileName: text,
    Path: text,
    PolicyArn: text,
    PolicySourceArn: text,
    PermissionsBoundary: text,
    QueueName: text,
    QueueUrl: text,
    Name: text,
    Rule: text,
    Names: list(text),
    Tags: list(z.object({ Key: text, Value: text.default(""), ResourceId: text.optional() })),
    // EKS writes its parameters in lower case. `name` is the cluster's.
    name: text,
    associationId: text,
    principalArn: text,
    type: text,
    tags: z.record(z.string(), text),
  })
  .partial();

export interface CallParameters extends z.output<typeof parametersShape> {
  // AWS fills these in for the actions that a call implies. No caller can set them.
  readonly CreateAction?: string;
  readonly PassedToService?: string;
  readonly AWSServiceName?: string;
}

export function requestTags({ Tags, tags = {} }: CallParameters): readonly Tag[] {
  return Tags ?? Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}
