import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Account } from "../account";
import { actionFor } from "../authorisation/actions";
import { findRefusal } from "../authorisation/authorise";
import { callerArn, type Session } from "../authorisation/callers";
import { parametersShape } from "../authorisation/request";
import type { Stacks } from "../cloudformation/stacks";
import { AwsError, messageOf } from "../errors";
import { parseInput } from "../shapes";
import type { RequestContext } from "./action";
import { ADMIN_KEY, CallLog, subjectOf } from "./call-log";
import type { CallRule } from "./faults";
import type { Reply } from "./protocols";
import { RateLimits } from "./rate-limits";
import { type Service, services } from "./services";

/** Applies rate limits, faults and IAM policies to a signed request, then runs its action. Signatures are not verified. */
export class Gateway {
  readonly limits = new RateLimits();
  readonly log = new CallLog();

  constructor(
    private readonly account: Account,
    private readonly stacks: Stacks,
  ) {}

  async handle(request: IncomingMessage, body: string, response: ServerResponse): Promise<void> {
    const scope = /Credential=([^/]+)\/[^/]+\/[^/]+\/([^/]+)\//.exec(request.headers.authorization ?? "");
    const [, accessKeyId = "", serviceName] = scope ?? [];
    const service = services.find(({ name }) => name === serviceName);
    if (!service) {
      const message = serviceName ? `The sandbox does not model ${serviceName}` : "Missing Authentication Token";
      response.writeHead(serviceName ? 400 : 403, { "content-type": "application/json" });
      response.end(JSON.stringify({ message }));
      return;
    }

    const requestId = randomUUID();
    const entry = { service: service.name, accessKeyId, action: "", subject: undefined as string | undefined };
    let fault: CallRule | undefined;
    let reply: Reply | undefined;
    let outcome: string;
    try {
      const { action, input } = service.protocol.decode(request, body);
      Object.assign(entry, { action, subject: subjectOf(input) });
      if (accessKeyId !== ADMIN_KEY) {
        if (!this.limits.tryTakeToken(service.name, action)) throw service.throttling;
        fault = this.account.faults.forCall(action, accessKeyId, input);
      }
      if (fault?.kind !== "hang") {
        const session = this.account.callers.sessionOf(accessKeyId);
        const result = this.run(service, action, input, fault, { session, origin: `http://${request.headers.host}` });
        // A plain result is not awaited: it may refer to live state, which could change before it is encoded.
        const output = result instanceof Promise ? ((await result) as object) : result;
        reply = service.protocol.encode(action, output, requestId);
      }
      outcome = fault?.kind ?? "ok";
    } catch (error) {
      const awsError = error instanceof AwsError ? error : new AwsError("InternalFailure", messageOf(error), 500);
      reply = service.protocol.encodeError(awsError, requestId);
      outcome = awsError === service.throttling ? "throttled" : (fault?.kind ?? awsError.code);
    }
    this.log.add({ ...entry, outcome });

    if (fault?.kind === "lost-reply") request.socket.resetAndDestroy();
    else if (reply)
      response.writeHead(reply.status, { ...reply.headers, "x-amzn-requestid": requestId }).end(reply.body);
  }

  private run(
    service: Service,
    action: string,
    input: object,
    fault: CallRule | undefined,
    { session, origin }: Pick<RequestContext, "session" | "origin">,
  ): object {
    if (fault?.kind === "throttle") throw service.throttling;
    if (fault?.kind === "expired-token") throw service.expiredToken;
    if (fault?.kind === "access-denied") {
      const message = `User: ${callerArn(session)} is not authorized to perform: ${service.name}:${action} because no identity-based policy allows the ${service.name}:${action} action`;
      throw accessDenied(service, message);
    }
    if (fault?.kind === "5xx") {
      const code = fault.status === 503 ? "ServiceUnavailable" : "InternalFailure";
      throw new AwsError(code, "An internal error has occurred.", fault.status);
    }
    const run = Object.hasOwn(service.actions, action) ? service.actions[action] : undefined;
    if (!run) throw new AwsError("InvalidAction", `The sandbox does not model ${service.name}:${action}`);
    if (session) this.authorise(session, service, action, input);
    const asOf = fault?.kind === "stale" ? Date.now() - fault.ms : Infinity;
    return (
      run(input, {
        account: this.account,
        stacks: this.stacks,
        session,
        origin,
        asOf,
        invalidInputCode: service.invalidInputCode,
      }) ?? {}
    );
  }

  private authorise(session: Session, service: Service, operation: string, input: object): void {
    const action = actionFor(service.name, operation);
    if (!action) return;
    const parameters = parseInput(parametersShape, input, service.invalidInputCode);
    const refusal = findRefusal(session, { action, parameters }, { account: this.account, stacks: this.stacks });
    if (!refusal) return;
    if (!refusal.isAboutMissingResource) refusal.record();
    throw accessDenied(service, refusal.message);
  }
}

function accessDenied({ accessDeniedCode, accessDeniedStatus = 403 }: Service, message: string): AwsError {
  return new AwsError(accessDeniedCode, message, accessDeniedStatus);
}
