import { LRUCache } from "lru-cache";
import { INTERVALS_PER_LIST_WITH_QUEUE, type ScalingGroupPoll } from "../aws/scaling-group-poll";
import type { KubeClient } from "../kube/client";
import type { NodeIndex } from "../kube/node-index";
import type { Clock } from "../runtime/clock";
import type { Metrics } from "../runtime/metrics";
import type { GroupWaker } from "./group-waker";
import { annotateMaintenance } from "./maintenance-annotation";
import type { NoticeStore } from "./notice-store";
import type { QueueEvent } from "./queue-event";

/** A message that is `deferred` stays in the queue and is delivered again. The others are deleted. */
export type MessageOutcome = "accepted" | "ignored" | "deferred";

interface QueueEventHandlerOptions {
  readonly clock: Clock;
  readonly intervalMs: number;
  readonly kube: KubeClient;
  readonly nodes: Pick<NodeIndex, "byInstance">;
  readonly scalingGroups: Pick<ScalingGroupPoll, "get" | "nameOfInstance" | "problem">;
  /** The key of the InstanceGroup that owns a scaling group, if one does. */
  readonly ownerKey: (scalingGroupName: string) => string | undefined;
  readonly notices: Pick<NoticeStore, "record">;
  readonly waker: Pick<GroupWaker, "wake" | "wakeForFailedLaunch">;
  readonly metrics: Pick<Metrics, "countRebalanceRecommendation">;
}

const MAX_REMEMBERED_INSTANCES = 10_000;
/** Long enough to list a new instance, or the instances of a group whose status is being rebuilt. */
const INTERVALS_UNTIL_FOREIGN = 2 * INTERVALS_PER_LIST_WITH_QUEUE;

/** Acts on the events that concern our groups. A queue also gets the events of every other instance in the region. */
export class QueueEventHandler {
  private readonly recommendedIds = new LRUCache<string, true>({ max: MAX_REMEMBERED_INSTANCES });
  /** For each instance of a deferred message that no group of ours lists, since when that has been so. */
  private readonly unlistedSince = new LRUCache<string, number>({ max: MAX_REMEMBERED_INSTANCES });

  constructor(private readonly options: QueueEventHandlerOptions) {}

  async handle(event: QueueEvent, signal: AbortSignal): Promise<MessageOutcome> {
    const { notices, waker, ownerKey } = this.options;
    switch (event.kind) {
      case "interruption":
        if (notices.record(event)) return "accepted";
        return this.mayBeListedSoon(event.instanceId) ? "deferred" : "ignored";
      case "maintenance":
        return this.scheduleMaintenance(event.instanceIds, event.deadline, signal);
      case "rebalance":
        return this.countRecommendation(event.instanceId);
      case "state-change": {
        const name = this.ownGroupOf(event.instanceId);
        if (name === undefined) return "ignored";
        waker.wake(name);
        return "accepted";
      }
      case "lifecycle":
      case "failed-launch":
        if (ownerKey(event.scalingGroupName) === undefined) return "ignored";
        if (event.kind === "lifecycle") waker.wake(event.scalingGroupName, event.instanceId);
        else waker.wakeForFailedLaunch(event.scalingGroupName);
        return "accepted";
      case "other":
      case "malformed":
        return "ignored";
    }
  }

  /** No poll finds scheduled maintenance, so its message stays until a Node has the time or the instance is not ours. */
  private async scheduleMaintenance(
    instanceIds: readonly string[],
    deadline: number,
    signal: AbortSignal,
  ): Promise<MessageOutcome> {
    const { clock, kube, nodes, notices } = this.options;
    if (deadline <= clock.now()) return "ignored";
    const outcomes = await Promise.all(
      instanceIds.map(async (instanceId): Promise<MessageOutcome> => {
        if (this.ownGroupOf(instanceId) === undefined) return this.isForeign(instanceId) ? "ignored" : "deferred";
        const isNew = notices.record({ kind: "maintenance", instanceId, deadline });
        const node = nodes.byInstance(instanceId);
        if (!node || !(await annotateMaintenance(kube, node, deadline, signal))) return "deferred";
        return isNew ? "accepted" : "ignored";
      }),
    );
    if (outcomes.includes("deferred")) return "deferred";
    return outcomes.includes("accepted") ? "accepted" : "ignored";
  }

  /** After a scale-out, a Node can have pods before the slowed list of scaling groups shows its instance. */
  private mayBeListedSoon(instanceId: string): boolean {
    const { nodes, scalingGroups } = this.options;
    const isUnlisted = scalingGroups.nameOfInstance(instanceId) === undefined;
    return isUnlisted && nodes.byInstance(instanceId) !== undefined && !this.isForeign(instanceId);
  }

  /** An unlisted instance is someone else's only once the polls have had time to list it. */
  private isForeign(instanceId: string): boolean {
    const { clock, intervalMs, scalingGroups } = this.options;
    const now = clock.now();
    const since = scalingGroups.problem() === undefined ? (this.unlistedSince.get(instanceId) ?? now) : now;
    this.unlistedSince.set(instanceId, since);
    return now - since >= INTERVALS_UNTIL_FOREIGN * intervalMs;
  }

  /** Auto Scaling acts on a recommendation if the group has capacity rebalancing, so the operator only counts it. */
  private countRecommendation(instanceId: string): MessageOutcome {
    const { scalingGroups, metrics } = this.options;
    const name = this.ownGroupOf(instanceId);
    const instances = name === undefined ? [] : scalingGroups.get(name)?.group?.instances;
    const instance = instances?.find(({ id }) => id === instanceId);
    if (!instance || this.recommendedIds.has(instanceId)) return "ignored";
    this.recommendedIds.set(instanceId, true);
    metrics.countRebalanceRecommendation(instance.type, instance.zone);
    return "accepted";
  }

  private ownGroupOf(instanceId: string): string | undefined {
    const name = this.options.scalingGroups.nameOfInstance(instanceId);
    return name !== undefined && this.options.ownerKey(name) !== undefined ? name : undefined;
  }
}
