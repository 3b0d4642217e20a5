import { AccessEntries } from "../aws/access-entries";
import { Catalog } from "../aws/catalog";
import type { AwsClients } from "../aws/clients";
import { ImagePoll } from "../aws/image-poll";
import { LookupCache } from "../aws/lookup-cache";
import { ScalingGroupPoll } from "../aws/scaling-group-poll";
import { StackPoll } from "../aws/stack-poll";
import { StackRateLimiter } from "../aws/stack-rate-limiter";
import { FreshnessMonitor } from "../group/freshness";
import { GroupWaker } from "../interruptions/group-waker";
import type { Notice } from "../interruptions/notice";
import { NoticeStore } from "../interruptions/notice-store";
import { ApiServerIdentity } from "../kube/api-server-identity";
import { AwsAuth } from "../kube/aws-auth";
import type { KubeClient } from "../kube/client";
import { EventRecorder } from "../kube/events";
import { GroupStore } from "../kube/group-store";
import { NodeIndex } from "../kube/node-index";
import { ConcurrencyQueue } from "../policy/concurrency/concurrency-queue";
import { PolicyStore } from "../policy/policy-store";
import { CLUSTER_TAG, NAME_PREFIX } from "../provisioners/names";
import { ownStackNameOf } from "../provisioners/ownership";
import { RecommendationWatcher } from "../recommendations/watcher";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import type { Metrics } from "../runtime/metrics";
import { WarningCordon } from "../termination/cordon-interrupted";
import { ReplacementQueue } from "../termination/replacement-queue";
import type { Services } from "./services";
import { type Settings, slowIntervalMs } from "./settings";
import type { Triggers } from "./triggers";

export interface Connections {
  readonly settings: Settings;
  readonly aws: AwsClients;
  readonly kube: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Stops every watch, poll and write. */
  readonly signal: AbortSignal;
}

/** What a reconcile uses, with the methods that start it. */
export type RunningServices = Services & {
  readonly advice: RecommendationWatcher;
  readonly policies: PolicyStore;
  readonly freshness: FreshnessMonitor;
  readonly waker: GroupWaker;
  readonly images: ImagePoll;
  readonly lookups: LookupCache;
};

/** Builds the watches, polls and caches, and connects them to the triggers. It starts none of them. */
export function createServices(
  connections: Connections,
  triggers: Triggers,
  isQueueWorking: () => boolean,
): RunningServices {
  const { settings, aws, kube, clock, log, metrics, signal } = connections;
  const { queue } = triggers;
  const connection = { client: kube, clock, log };
  const polling = { clock, log, intervalMs: settings.pollIntervalMs };
  const enqueueAll = (): void => triggers.enqueueAll();
  const lookups = new LookupCache(clock, settings.pollIntervalMs);
  const scalingGroups = new ScalingGroupPoll(
    aws,
    { tagKey: CLUSTER_TAG, tagValues: () => clusterNamesOf(services.groups) },
    { ...polling, isQueueWorking, onChange: (name) => triggers.scalingGroupChanged(name) },
  );
  const nodes = new NodeIndex({
    ...connection,
    onChange: (instanceId) => triggers.nodeChanged(instanceId),
    onSynced: enqueueAll,
  });
  const warningCordon = new WarningCordon({ kube, clock, log, nodes, signal });
  async function actOnNotice(key: string, { kind, instanceId }: Notice): Promise<void> {
    if (kind === "interruption") await warningCordon.cordon(instanceId);
    queue.add(key, { priority: "high" });
  }
  const services: RunningServices = {
    settings,
    aws,
    kube,
    clock,
    log,
    metrics,
    lookups,
    catalog: new Catalog(aws, lookups, signal),
    accessEntries: new AccessEntries(aws, lookups, signal),
    stackRateLimiter: new StackRateLimiter(),
    concurrency: new ConcurrencyQueue({
      clock,
      groups: { all: () => services.groups.all() },
      policies: { forGroup: (group) => services.policies.forGroup(group) },
      wake: (key) => queue.add(key, { priority: "medium" }),
    }),
    events: new EventRecorder(connection),
    groups: new GroupStore({ ...connection, stackNameOf: ownStackNameOf, onChange: (key) => queue.add(key) }),
    policies: new PolicyStore({ ...connection, onChange: (namespace) => triggers.enqueueAll(namespace) }),
    nodes,
    apiServer: new ApiServerIdentity(kube, signal),
    freshness: new FreshnessMonitor(
      [
        {
          name: "scaling-groups",
          activity: "read scaling groups from AWS",
          problem: () => services.scalingGroups.problem(),
        },
        { name: "stacks", activity: "read stacks from AWS", problem: () => services.stacks.problem() },
        { name: "nodes", activity: "watch Nodes", problem: () => services.nodes.problem() },
      ],
      { ...polling, onChange: enqueueAll },
    ),
    awsAuth: new AwsAuth({ ...connection, onChange: enqueueAll }),
    stacks: new StackPoll(aws, NAME_PREFIX, { ...polling, onChange: (name) => triggers.stackChanged(name) }),
    scalingGroups,
    notices: new NoticeStore({
      clock,
      scalingGroups,
      ownerKey: (name) => triggers.ownerKey(name),
      onNotice: (key, notice) => void actOnNotice(key, notice),
    }),
    replacements: new ReplacementQueue((name) => triggers.replacementTried(name)),
    waker: new GroupWaker(scalingGroups, { ...polling, onChange: (name) => triggers.scalingGroupChanged(name) }),
    images: new ImagePoll(aws, () => services.groups.all().flatMap(({ status }) => status?.image ?? []), {
      ...polling,
      intervalMs: slowIntervalMs(settings),
      onChange: (id) => triggers.imageChanged(id),
    }),
    advice: new RecommendationWatcher({
      ...connection,
      rules: settings.advice,
      ownerOf: (name) => services.groups.ownerOf(name),
      queue,
      enqueueAll,
    }),
  };
  return services;
}

function clusterNamesOf(groups: GroupStore): string[] {
  return [...new Set(groups.all().flatMap(({ status }) => status?.clusterName ?? []))];
}
