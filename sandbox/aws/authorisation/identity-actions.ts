import { z } from "zod";
import { AwsError } from "../errors";
import { action, type Actions } from "../http/action";
import { ACCOUNT_ID } from "../identifiers";
import { integer, list } from "../shapes";
import { type IamAction, iamActionTable } from "./actions";
import { callerArn } from "./callers";
import type { RequestContext } from "./condition-keys";
import { decide, type Statement, statementsFor } from "./policy";

export const stsActions: Actions = {
  GetCallerIdentity: action(z.strictObject({}), (_input, { account, session }) => ({
    Account: ACCOUNT_ID,
    Arn: callerArn(session),
    UserId: session ? `${account.iam.role(session.roleName).RoleId}:${session.name}` : "AIDA00000000000000001",
  })),
};

const simulationShape = z.strictObject({
  PolicySourceArn: z.string(),
  ActionNames: list(z.string().regex(/^[\w-]+:\w+$/)),
  ResourceArns: list(z.string()).default([]),
  ContextEntries: list(
    z.strictObject({
      ContextKeyName: z.string(),
      ContextKeyValues: list(z.string()),
      ContextKeyType: z.enum(["string", "stringList"]),
    }),
  ).default([]),
  MaxItems: integer(1, 1000).default(100),
  Marker: z.string().regex(/^\d+$/).default("0"),
});

export const policySimulationActions: Actions = {
  // As on AWS, only the given context counts. No resource is looked up, and no implied action is added.
  SimulatePrincipalPolicy: action(simulationShape, (input, { account: { iam } }) => {
    const { PolicySourceArn, ActionNames, ResourceArns, ContextEntries } = input;
    if (!PolicySourceArn.startsWith("arn:aws:iam::"))
      throw new AwsError("InvalidInput", `Invalid Entity Arn: ${PolicySourceArn} is not a user, group or role.`);
    const role = iam.roleByArn(PolicySourceArn);
    if (!role) throw new AwsError("NoSuchEntity", `The entity ${PolicySourceArn} cannot be found.`, 404);
    const statements = iam.statementsOf(role.RoleName);
    const context = new Map(
      ContextEntries.map(({ ContextKeyName, ContextKeyValues }) => [ContextKeyName.toLowerCase(), ContextKeyValues]),
    );
    const arns = ResourceArns.length > 0 ? ResourceArns : ["*"];
    if (arns.some((arn) => arn !== "*")) checkAreAlike(ActionNames);
    const results = ActionNames.flatMap((name) => arns.map((arn) => simulate(statements, name, arn, context)));
    const end = Number(input.Marker) + input.MaxItems;
    const IsTruncated = end < results.length;
    const Marker = IsTruncated ? String(end) : undefined;
    return { EvaluationResults: results.slice(Number(input.Marker), end), IsTruncated, Marker };
  }),
};

/**
 * IAM refuses to simulate some actions together on a named resource, and does not document which. The simulator refuses
 * actions that apply to different types of resource.
 */
function checkAreAlike(names: readonly string[]): void {
  const table: Partial<Record<string, IamAction>> = iamActionTable;
  if (new Set(names.map((name) => table[name]?.on?.[0])).size <= 1) return;
  const message = `Invalid Input Actions: [${names.join(",")}] require different authorization information.`;
  throw new AwsError("InvalidInput", message);
}

function simulate(statements: readonly Statement[], name: string, arn: string, context: RequestContext): object {
  const keys = statementsFor(statements, name, arn).flatMap(({ conditions }) => conditions.map(({ key }) => key));
  return {
    EvalActionName: name,
    EvalResourceName: arn,
    EvalDecision: decide(statements, name, arn, context),
    MissingContextValues: [...new Set(keys)].filter((key) => !context.has(key.toLowerCase())),
  };
}
