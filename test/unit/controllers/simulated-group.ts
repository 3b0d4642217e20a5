import { Command } from "commander";
import { FINALIZER, groupKey, type InstanceGroup } from "../../../src/api/instance-group";
import type { GroupStatus } from "../../../src/api/status";
import { AwsError } from "../../../src/aws/errors";
import { StackRateLimiter } from "../../../src/aws/stack-rate-limiter";
import { settingsFrom, withSettingsFlags } from "../../../src/cli/settings-flags";
import { conditionOf } from "../../../src/group/conditions";
import { awsSources } from "../../../src/plan/sources";
import { Reconciler } from "../../../src/controllers/reconciler";
import type { Services } from "../../../src/controllers/services";
import { NoticeStore } from "../../../src/interruptions/notice-store";
import type { GroupEvent } from "../../../src/kube/events";
import { identityOf } from "../../../src/provisioners/ownership";
import { ConcurrencyQueue } from "../../../src/policy/concurrency/concurrency-queue";
import type { PolicySource } from "../../../src/policy/matching";
import { systemClock } from "../../../src/runtime/clock";
import { createLogger } from "../../../src/runtime/logger";
import { Metrics } from "../../../src/runtime/metrics";
import { ReplacementQueue } from "../../../src/termination/replacement-queue";
import type { GroupOverrides } from "../../support/manifests";
import { operatorAccount } from "../aws/operator-account";
import { until } from "../simulator/account";
import { manifestOf } from "../provisioners/blueprints";

const settings = settingsFrom(withSettingsFlags(new Command()).parse([], { from: "user" }).opts(), "us-west-2", "");

/** The real reconciler on one group in the AWS simulator, one reconcile at a time. There is no cluster, so no Node joins. */
export async function simulatedGroup(overrides: GroupOverrides) {
  let skippedMs = 0;
  const clock = { ...systemClock, now: () => Date.now() + skippedMs };
  // Pacing is no part of these tests, so its waits end at once.
  const { account, aws, signal } = await operatorAccount({ ...clock, after: (_, run) => systemClock.after(0, run) });
  await account.control("PUT", "limits", { autoscaling: null, cloudformation: null });

  // The simulator's own faults would cost seconds of the SDK's retries.
  let fault: { actions: RegExp; cause: object } | undefined;
  let rejectedCalls = 0;
  for (const client of [aws.cloudFormation, aws.autoScaling]) {
    const send = client.send.bind(client) as (command: object, options: object) => Promise<unknown>;
    client.send = ((command: object, options: object) => {
      const action = command.constructor.name.replace(/Command$/, "");
      if (!fault?.actions.test(action)) return send(command, options);
      rejectedCalls += 1;
      return Promise.reject(new AwsError(action, fault.cause));
    }) as never;
  }

  const { metadata, spec } = manifestOf(overrides);
  let group = { metadata: { ...metadata, uid: "uid", generation: 1 }, spec } as InstanceGroup;
  let statusIsReadOnly = false;
  const events: GroupEvent[] = [];
  const sources = awsSources(aws, settings, clock, signal);
  const replacements = new ReplacementQueue(() => {});
  const services = {
    ...sources,
    policies: { ...sources.policies, loadNamespace: async () => {} },
    log: createLogger("silent"),
    metrics: new Metrics(),
    stackRateLimiter: new StackRateLimiter(),
    nodes: { byInstance: () => undefined, problem: () => undefined, confirmNoNode: async () => {} },
    notices: new NoticeStore({ ...sources, ownerKey: () => groupKey(group), onNotice: () => {} }),
    replacements,
    concurrency: new ConcurrencyQueue({ ...sources, wake: () => {} }),
    freshness: {},
    awsAuth: { mapping: () => undefined },
    events: { record: (_: InstanceGroup, event: GroupEvent) => events.push(event) },
    groups: {
      all: () => [group],
      load: async () => group,
      setFinalizer: async () => true,
      writeStatus: async (_: InstanceGroup, status: GroupStatus) => {
        if (statusIsReadOnly) throw new Error("Status cannot be written");
        group = { ...group, status };
        return status;
      },
    },
  } as unknown as Services;
  const reconciler = new Reconciler(services);
  await reconciler.reconcile(groupKey(group), signal);
  const name = group.status!.stackName!;

  /** One round of the shared polls, and then one reconcile with the replacements that it starts. */
  async function reconcile() {
    await Promise.allSettled([services.stacks.refresh(name, signal), services.scalingGroups.refresh(name, signal)]);
    const result = await reconciler.reconcile(groupKey(group), signal).finally(() =>
      until(
        () => replacements.has(name),
        (isBusy) => !isBusy,
      ),
    );
    if (result.failure && !fault) throw result.failure;
    return result;
  }
  const reconcileUntil = (done: () => unknown) => until(reconcile, done);
  await reconcileUntil(() => group.status!.nodes?.upToDate === (overrides.minSize ?? 1) && !group.status!.stackAttempt);

  return {
    account,
    services,
    identity: () => identityOf(group)!,
    name,
    reconcile,
    reconcileUntil,
    usePolicies: (source: PolicySource) => void Object.assign(services.policies, source),
    skip: (ms: number) => void (skippedMs += ms),
    throttle: (actions: RegExp) => void (fault = { actions, cause: { name: "Throttling", message: "Rate exceeded" } }),
    refuse: (actions: RegExp, message: string) =>
      void (fault = { actions, cause: { name: "ValidationError", message, $metadata: { httpStatusCode: 400 } } }),
    clearFault: () => void (fault = undefined),
    rejectedCalls: () => rejectedCalls,
    failStatusWrites: () => void (statusIsReadOnly = true),
    setSpec: (changed: GroupOverrides) => void (group = { ...group, spec: manifestOf(changed).spec }),
    annotate: (annotations: Record<string, string>) =>
      void (group = { ...group, metadata: { ...group.metadata, annotations } }),
    markDeleted: () => {
      const deletion = { deletionTimestamp: new Date(clock.now()).toISOString(), finalizers: [FINALIZER] };
      group = { ...group, metadata: { ...group.metadata, ...deletion } };
    },
    loseStatus: () => void (group = { ...group, status: undefined }),
    editStatus: (fields: GroupStatus) => void (group = { ...group, status: { ...group.status, ...fields } }),
    status: () => group.status!,
    condition: (type: string) => conditionOf(group.status, type),
    eventsOf: (reason: string) => events.filter((event) => event.reason === reason),
    calls: async (action: string): Promise<number> => (await account.control("GET", "report")).calls[action] ?? 0,
  };
}
