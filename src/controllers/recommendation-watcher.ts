import { groupKey, type InstanceGroup } from "../api/instance-group";
import { TokenBucket } from "../aws/token-bucket";
import type { KubeClient } from "../kube/client";
import { ListWatch } from "../kube/list-watch";
import { AdviceBook, type AdviceRules, type Counsel } from "../recommendations/advice-book";
import { ADVICE_REASON, type AdviceEvent, type KubeEvent, readAdviceEvent } from "../recommendations/advice-event";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import type { WorkQueue } from "../runtime/work-queue";

interface RecommendationWatcherOptions {
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly rules: AdviceRules;
  readonly ownerOf: (scalingGroupName: string) => InstanceGroup | undefined;
  readonly queue: WorkQueue;
  readonly wakeAll: () => void;
}

export const EVENTS_PATH = "/api/v1/events";
export const ADVICE_SELECTOR = `reason=${ADVICE_REASON}`;

/** An event that changes nothing can wait, so that no flood of them fills the queue ahead of real advice. */
const NO_NEWS_DELAY_MS = 1_000;
const NO_NEWS_WAKES_A_SECOND = 2;
const NO_NEWS_BURST = 10;

/** Watches recommendation events, and wakes the groups that they name. It decides nothing, and never calls AWS. */
export class RecommendationWatcher {
  private readonly book: AdviceBook;
  private readonly watch: ListWatch<KubeEvent, AdviceEvent>;
  private readonly noNewsPace = new TokenBucket(NO_NEWS_BURST, NO_NEWS_WAKES_A_SECOND);
  private readonly noNewsTurns = new Map<string, number>();

  constructor(private readonly options: RecommendationWatcherOptions) {
    const { client, clock, log, rules } = options;
    this.book = new AdviceBook(rules);
    this.watch = new ListWatch({
      client,
      clock,
      log,
      path: EVENTS_PATH,
      fieldSelector: ADVICE_SELECTOR,
      keep: (event: KubeEvent) => readAdviceEvent(event, clock.now()),
      onChange: (before, after) => this.changed(before, after),
      onSynced: options.wakeAll,
    });
  }

  run(signal: AbortSignal): Promise<void> {
    return this.watch.run(signal);
  }

  whenSynced(signal: AbortSignal): Promise<void> {
    return this.watch.whenSynced(signal);
  }

  /** Undefined while events may be going unseen: advice must not lapse because we could not look. */
  counsel(scalingGroupName: string, namespace: string, now: number): Counsel | undefined {
    return this.watch.problem() === undefined ? this.book.counsel(scalingGroupName, namespace, now) : undefined;
  }

  private changed(before: AdviceEvent | undefined, after: AdviceEvent | undefined): void {
    this.book.replace(before, after);
    if (before && before.scalingGroupName !== after?.scalingGroupName) this.wakeOwner(before, true);
    if (after) this.wakeOwner(after, false);
  }

  private wakeOwner(event: AdviceEvent, gone: boolean): void {
    const owner = this.options.ownerOf(event.scalingGroupName);
    if (!owner) return;
    const advice = this.book.read(event, owner.metadata.namespace);
    const known = owner.status?.recommendation;
    const isNews =
      typeof advice !== "string" &&
      (gone || !known || known.lapsed || advice.useSpot !== known.useSpot || advice.spotPrice !== known.spotPrice);
    const key = groupKey(owner);
    this.options.queue.add(key, isNews ? { lane: "prompt" } : { afterMs: this.noNewsDelayMs(key) });
  }

  private noNewsDelayMs(key: string): number {
    const now = this.options.clock.now();
    for (const [other, at] of this.noNewsTurns) if (at <= now) this.noNewsTurns.delete(other);
    const turnAt = this.noNewsTurns.get(key) ?? now + NO_NEWS_DELAY_MS + this.noNewsPace.take(now);
    this.noNewsTurns.set(key, turnAt);
    return turnAt - now;
  }
}
