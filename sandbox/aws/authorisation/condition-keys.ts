import type { Tag } from "../shapes";
import { type CallParameters, requestTags } from "./request";

/** The values of a request's condition keys. The keys are in lower case, because IAM ignores their case. */
export type RequestContext = ReadonlyMap<string, readonly string[]>;

type Values = (parameters: CallParameters) => string | readonly string[] | undefined;

const plainKeys = {
  "aws:TagKeys": (parameters) => requestTags(parameters).map(({ Key }) => Key),
  "cloudformation:CreateAction": ({ CreateAction }) => CreateAction,
  "cloudformation:RoleArn": ({ RoleARN }) => RoleARN,
  "ec2:CreateAction": ({ CreateAction }) => CreateAction,
  "eks:accessEntryType": ({ type }) => type ?? "STANDARD",
  "eks:principalArn": ({ principalArn }) => principalArn,
  "iam:AWSServiceName": ({ AWSServiceName }) => AWSServiceName,
  "iam:PassedToService": ({ PassedToService }) => PassedToService,
  "iam:PermissionsBoundary": ({ PermissionsBoundary }) => PermissionsBoundary,
  "iam:PolicyARN": ({ PolicyArn }) => PolicyArn,
} satisfies Record<string, Values>;

/** A tag's key follows each of these. */
const TAG_PREFIXES = [
  "aws:RequestTag/",
  "aws:ResourceTag/",
  "autoscaling:ResourceTag/",
  "ec2:ResourceTag/",
  "iam:ResourceTag/",
] as const;

export type ConditionKey = keyof typeof plainKeys | (typeof TAG_PREFIXES)[number];

/** The condition keys whose values the simulator knows. A policy that uses any other is refused. */
export const CONDITION_KEYS = [...Object.keys(plainKeys), ...TAG_PREFIXES] as readonly ConditionKey[];

export function isKnownKey(key: string): boolean {
  const withoutTagKey = key.replace(/\/.+/s, "/").toLowerCase();
  return CONDITION_KEYS.some((known) => known.toLowerCase() === withoutTagKey);
}

export function contextOf(
  keys: readonly ConditionKey[],
  parameters: CallParameters,
  resourceTags: readonly Tag[],
): RequestContext {
  const context = new Map<string, readonly string[]>();
  for (const key of keys) {
    if (key in plainKeys) {
      const values = [plainKeys[key as keyof typeof plainKeys](parameters) ?? []].flat();
      if (values.length > 0) context.set(key.toLowerCase(), values);
    } else {
      const tags = key === "aws:RequestTag/" ? requestTags(parameters) : resourceTags;
      for (const { Key, Value } of tags) context.set(`${key}${Key}`.toLowerCase(), [Value]);
    }
  }
  return context;
}
