import { type Call, type IamAction, iamActionTable } from "./actions";
import { callerArn, type Session } from "./callers";
import { contextOf } from "./condition-keys";
import { impliedCalls } from "./implied-calls";
import { decide, type Decision, type Statement } from "./policy";
import { type AccountState, findResources, type Resource, resourceTypes } from "./resource-types";

export interface Refusal {
  readonly message: string;
  /** True if the call is about something that does not exist, which any caller can run into. */
  readonly isAboutMissingResource: boolean;
  /** Adds the refusal to the report's `denied`. */
  record(): void;
}

/** Checks a call, and the actions that it implies, against the policies of a role. Returns the first refusal. */
export function findRefusal(session: Session, call: Call, state: AccountState): Refusal | undefined {
  const { iam, callers } = state.account;
  const statements = iam.statementsOf(session.roleName);
  const { creates }: IamAction = iamActionTable[call.action];
  for (const needed of withImpliedCalls(call, state)) {
    const denied = findDenied(statements, needed, state);
    if (!denied) continue;
    const { action } = needed;
    const { arn, missing = false } = denied.resource;
    return {
      message: needed.refusal ?? denialMessage(session, action, arn, denied.decision),
      isAboutMissingResource: missing && !creates,
      record: () => callers.recordDenial({ role: session.roleName, action, resource: arn, call: call.action }),
    };
  }
  return undefined;
}

/** Working out the implied calls can throw a not-found error, so it waits until the call itself has been allowed. */
function* withImpliedCalls(call: Call, state: AccountState): Generator<Call> {
  yield call;
  yield* impliedCalls[call.action]?.(call.parameters, state) ?? [];
}

function findDenied(
  statements: readonly Statement[],
  { action, parameters, target }: Call,
  state: AccountState,
): { resource: Resource; decision: Decision } | undefined {
  const { on = [], keys: requestKeys = [] }: IamAction = iamActionTable[action];
  const type = target?.type ?? on[0];
  const named = (): Resource[] => (type ? findResources(type, parameters, state) : [{ arn: "*" }]);
  const keys = [...requestKeys, ...(type ? resourceTypes[type].keys : [])];
  for (const resource of target ? [target] : named()) {
    const context = contextOf(keys, { ...resource.attributes, ...parameters }, resource.tags ?? []);
    const decision = decide(statements, action, resource.arn, context);
    if (decision !== "allowed") return { resource, decision };
  }
  return undefined;
}

function denialMessage(session: Session, action: string, arn: string, decision: Decision): string {
  const preface = action.startsWith("ec2:") ? "You are not authorized to perform this operation. " : "";
  const resource = arn === "*" ? "" : ` on resource: ${arn}`;
  const cause =
    decision === "explicitDeny"
      ? "with an explicit deny in an identity-based policy"
      : `because no identity-based policy allows the ${action} action`;
  return `${preface}User: ${callerArn(session)} is not authorized to perform: ${action}${resource} ${cause}`;
}
