import { randomUUID } from "node:crypto";
import {
  ContinueUpdateRollbackCommand,
  CreateStackCommand,
  DeleteStackCommand,
  DescribeStackEventsCommand,
  DescribeStacksCommand,
  ListStacksCommand,
  RollbackStackCommand,
  type Stack as SdkStack,
  type StackEvent,
  StackStatus,
  UpdateStackCommand,
} from "@aws-sdk/client-cloudformation";
import type { AwsClients } from "./clients";
import { asSentence, unlessMissing } from "./errors";
import { allPages, tagMap } from "./reads";

export type { StackStatus };

export interface Stack {
  readonly id: string;
  readonly name: string;
  readonly status: StackStatus;
  readonly statusReason: string | undefined;
  readonly description: string;
  /** When its last create or update began. */
  readonly updatedAt: number;
  readonly tags: Readonly<Record<string, string>>;
  readonly outputs: Readonly<Record<string, string>>;
}

/** `REVIEW_IN_PROGRESS` is not busy: it never ends by itself. */
export function isBusy(status: StackStatus): boolean {
  return status.endsWith("_IN_PROGRESS") && status !== "REVIEW_IN_PROGRESS";
}

/** One page of the account's stacks. AWS has no filter, so strangers' stacks take up pages too. */
export async function readStackPage(
  aws: AwsClients,
  namePrefix: string,
  NextToken: string | undefined,
  abortSignal: AbortSignal,
): Promise<{ stacks: Stack[]; next: string | undefined }> {
  const page = await aws.cloudFormation.send(new DescribeStacksCommand({ NextToken }), { abortSignal });
  const stacks = (page.Stacks ?? []).filter(({ StackName }) => StackName?.startsWith(namePrefix));
  return { stacks: stacks.map(readStack), next: page.NextToken };
}

export function listBusyStackIds(aws: AwsClients, abortSignal: AbortSignal): Promise<string[]> {
  const StackStatusFilter = Object.values(StackStatus).filter(isBusy);
  return allPages(async (NextToken) => {
    const page = await aws.cloudFormation.send(new ListStacksCommand({ StackStatusFilter, NextToken }), {
      abortSignal,
    });
    return { items: (page.StackSummaries ?? []).map(({ StackId = "" }) => StackId), next: page.NextToken };
  });
}

export async function describeStack(
  aws: AwsClients,
  nameOrId: string,
  abortSignal: AbortSignal,
): Promise<Stack | undefined> {
  const command = new DescribeStacksCommand({ StackName: nameOrId });
  const stack = (await unlessMissing(aws.cloudFormation.send(command, { abortSignal })))?.Stacks?.[0];
  return stack && readStack(stack);
}

/** The message of the first resource that failed in the stack's last operation. The later ones only follow from it. */
export async function firstFailure(aws: AwsClients, stack: Stack, abortSignal: AbortSignal): Promise<string> {
  const startsOperation = ({ PhysicalResourceId, ResourceStatus }: StackEvent): boolean =>
    PhysicalResourceId === stack.id && /^(CREATE|UPDATE|DELETE|IMPORT)_IN_PROGRESS$/.test(ResourceStatus ?? "");
  const newestFirst = await allPages(async (NextToken) => {
    const command = new DescribeStackEventsCommand({ StackName: stack.id, NextToken });
    const { StackEvents: events = [], NextToken: next } = await aws.cloudFormation.send(command, { abortSignal });
    const start = events.findIndex(startsOperation);
    return start < 0 ? { items: events, next } : { items: events.slice(0, start), next: undefined };
  });
  const failures = newestFirst
    .filter(
      ({ ResourceStatus, PhysicalResourceId }) =>
        ResourceStatus?.endsWith("_FAILED") && PhysicalResourceId !== stack.id,
    )
    .filter(({ ResourceStatusReason = "" }) => !/^Resource \w+ cancelled/.test(ResourceStatusReason))
    .map((event) => `${event.LogicalResourceId} (${event.ResourceType}): ${event.ResourceStatusReason}`);
  const first = failures.at(-1) ?? stack.statusReason ?? "CloudFormation gave no reason";
  const rollbackFailed = stack.status.endsWith("ROLLBACK_FAILED") && failures.length > 1;
  return rollbackFailed
    ? `${asSentence(first)} The rollback then failed at ${asSentence(failures[0])}`
    : asSentence(first);
}

/** Whether the operation with this token has come to its end, going by the stack's newest event. */
export async function hasEnded(
  aws: AwsClients,
  stack: Stack,
  token: string,
  abortSignal: AbortSignal,
): Promise<boolean> {
  const command = new DescribeStackEventsCommand({ StackName: stack.id });
  const newest = (await aws.cloudFormation.send(command, { abortSignal })).StackEvents?.[0];
  return (
    newest?.ClientRequestToken === token &&
    newest.PhysicalResourceId === stack.id &&
    newest.ResourceStatus === stack.status
  );
}

export type StackOperation =
  | { readonly kind: "create"; readonly body: string; readonly tags: Readonly<Record<string, string>> }
  | { readonly kind: "update"; readonly body: string }
  | { readonly kind: "delete" | "roll-back" | "continue-rollback" };

/** An operation that AWS has accepted. */
export interface Started {
  readonly id: string;
  readonly status: StackStatus;
  /** Every event of the operation carries it. */
  readonly token: string;
}

export async function startOperation(
  aws: AwsClients,
  target: { nameOrId: string; serviceRoleArn: string | undefined },
  operation: StackOperation,
  abortSignal: AbortSignal,
): Promise<Started> {
  const { cloudFormation } = aws;
  const id = target.nameOrId;
  const options = { abortSignal };
  // One token an attempt: a content hash would be reused when a group goes from A to B to A.
  const token = `ig-${randomUUID()}`;
  const input = { StackName: id, RoleARN: target.serviceRoleArn, ClientRequestToken: token };
  const Capabilities = ["CAPABILITY_NAMED_IAM" as const];
  switch (operation.kind) {
    case "create": {
      const Tags = Object.entries(operation.tags).map(([Key, Value]) => ({ Key, Value }));
      const command = new CreateStackCommand({ ...input, Capabilities, Tags, TemplateBody: operation.body });
      const { StackId = id } = await cloudFormation.send(command, options);
      return { id: StackId, token, status: "CREATE_IN_PROGRESS" };
    }
    case "update":
      await cloudFormation.send(
        new UpdateStackCommand({ ...input, Capabilities, TemplateBody: operation.body }),
        options,
      );
      return { id, token, status: "UPDATE_IN_PROGRESS" };
    case "delete":
      await cloudFormation.send(new DeleteStackCommand(input), options);
      return { id, token, status: "DELETE_IN_PROGRESS" };
    case "roll-back":
      await cloudFormation.send(new RollbackStackCommand(input), options);
      return { id, token, status: "UPDATE_ROLLBACK_IN_PROGRESS" };
    case "continue-rollback":
      await cloudFormation.send(new ContinueUpdateRollbackCommand(input), options);
      return { id, token, status: "UPDATE_ROLLBACK_IN_PROGRESS" };
  }
}

function readStack(stack: SdkStack): Stack {
  return structuredClone({
    id: stack.StackId ?? "",
    name: stack.StackName ?? "",
    status: stack.StackStatus ?? "REVIEW_IN_PROGRESS",
    statusReason: stack.StackStatusReason,
    description: stack.Description ?? "",
    updatedAt: (stack.LastUpdatedTime ?? stack.CreationTime)?.getTime() ?? 0,
    tags: tagMap(stack.Tags),
    outputs: tagMap(stack.Outputs?.map(({ OutputKey, OutputValue }) => ({ Key: OutputKey, Value: OutputValue }))),
  });
}
