import { isDeepStrictEqual } from "node:util";
import { unlessAborted } from "../runtime/abort";
import { backoffMs } from "../runtime/backoff";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import { messageOf } from "../runtime/user-error";
import type { KubeClient, WatchEvent } from "./client";
import { hasStatus } from "./kube-error";
import type { NamedObject } from "./objects";

interface ListWatchOptions<Raw, Kept> {
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly path: string;
  readonly fieldSelector?: string;
  readonly labelSelector?: string;
  /** Picks the part of an object to cache. The rest is dropped to save memory. */
  readonly keep: (raw: Raw) => Kept;
  /** Called only when the kept part differs, and after the cache has changed. */
  readonly onChange: (before: Kept | undefined, after: Kept | undefined) => void;
  /** Called after the first list, and again whenever a problem has cleared. */
  readonly onSynced?: () => void;
  /** For a resource whose CRD is optional. While this gives true, the collection counts as empty. */
  readonly isNotServed?: (signal: AbortSignal) => Promise<boolean>;
}

const MAX_BACKOFF_MS = 5_000;
/** A watch that ends sooner than this counts as a failure, and is reopened only after a backoff. */
const MIN_HEALTHY_WATCH_MS = 1_000;

/** A cache of one collection, kept current by a list and then a watch, like a client-go informer. */
export class ListWatch<Raw extends NamedObject, Kept> {
  private items = new Map<string, Kept>();
  /** Where the next watch starts. Undefined when a list is due. */
  private resourceVersion: string | undefined;
  private listed = false;
  private failure: string | undefined;
  private failingSince = 0;
  private onFirstList = (): void => {};
  private readonly firstList = new Promise<void>((resolve) => (this.onFirstList = resolve));

  constructor(private readonly options: ListWatchOptions<Raw, Kept>) {}

  /** Whether a whole list has ever arrived. */
  get synced(): boolean {
    return this.listed;
  }

  /** Whether the last list or watch failed. A first list that is still under way is no failure. */
  get isFailing(): boolean {
    return this.failure !== undefined;
  }

  /** Rejects if the signal fires first, so that no caller continues with an empty cache. */
  whenSynced(signal: AbortSignal): Promise<void> {
    return unlessAborted(this.firstList, signal);
  }

  /** Why the cache may be out of date now. */
  problem(): string | undefined {
    return this.failure ?? (this.listed ? undefined : `${this.options.path} is not listed yet`);
  }

  /** Like `problem`, but it overlooks a failure of the watch until that has lasted for `graceMs`. */
  lastingProblem(graceMs: number): string | undefined {
    const isInGrace = this.listed && this.options.clock.now() - this.failingSince < graceMs;
    return isInGrace ? undefined : this.problem();
  }

  /** The key is `namespace/name`, or `name` for a cluster-scoped object. */
  get(key: string): Kept | undefined {
    return this.items.get(key);
  }

  values(): IterableIterator<Kept> {
    return this.items.values();
  }

  /** Never rejects, and resolves once the signal has fired. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock } = this.options;
    let failures = 0;
    while (!signal.aborted) {
      let openedAt = Infinity;
      try {
        this.resourceVersion ??= await this.list(signal);
        await this.watch(this.resourceVersion, () => (openedAt = clock.now()), signal);
      } catch (error) {
        if (await this.isNotServed(error, signal)) this.countAsEmpty();
        else if (!signal.aborted) this.recordFailure(error);
      }
      failures = clock.now() - openedAt >= MIN_HEALTHY_WATCH_MS ? 0 : failures + 1;
      if (failures > 0) await clock.sleep(backoffMs(failures, MAX_BACKOFF_MS), signal);
    }
  }

  private async list(signal: AbortSignal): Promise<string> {
    const { client, path, fieldSelector, labelSelector } = this.options;
    const fresh = new Map<string, Kept>();
    let resourceVersion = "";
    for await (const page of client.pages<Raw>(path, { fieldSelector, labelSelector }, signal)) {
      for (const raw of page.items) fresh.set(keyOf(raw), this.project(raw));
      resourceVersion = page.metadata.resourceVersion;
    }
    this.replaceItems(fresh);
    return resourceVersion;
  }

  private async isNotServed(error: unknown, signal: AbortSignal): Promise<boolean> {
    if (!hasStatus(error, 403, 404) || !this.options.isNotServed) return false;
    return this.options.isNotServed(signal).catch(() => false);
  }

  private countAsEmpty(): void {
    const { log, path } = this.options;
    if (!this.listed) log.info({ path }, "The CRD is not installed, so there are no such objects");
    this.resourceVersion = undefined;
    this.replaceItems(new Map());
  }

  private replaceItems(fresh: Map<string, Kept>): void {
    const old = this.items;
    this.items = fresh;
    for (const [key, before] of old) if (!fresh.has(key)) this.notify(before, undefined);
    for (const [key, after] of fresh) this.notify(old.get(key), after);
    this.markCurrent();
  }

  private watch(resourceVersion: string, opened: () => void, signal: AbortSignal): Promise<void> {
    const { client, path, fieldSelector, labelSelector } = this.options;
    const onOpen = (): void => {
      opened();
      this.markCurrent();
    };
    const onEvent = (event: WatchEvent<Raw>): void => this.apply(event);
    return client.watch(path, { fieldSelector, labelSelector, resourceVersion, onOpen, onEvent }, signal);
  }

  private apply({ type, object }: WatchEvent<Raw>): void {
    if (type !== "BOOKMARK") {
      const key = keyOf(object);
      const before = this.items.get(key);
      if (type === "DELETED") this.items.delete(key);
      else this.items.set(key, this.project(object));
      this.notify(before, this.items.get(key));
    }
    this.resourceVersion = object.metadata.resourceVersion;
  }

  /** Reuses the cached value if it has not changed, so that a relist does not double the cache's memory. */
  private project(raw: Raw): Kept {
    const known = this.items.get(keyOf(raw));
    const kept = this.options.keep(raw);
    return known !== undefined && isDeepStrictEqual(known, kept) ? known : kept;
  }

  private notify(before: Kept | undefined, after: Kept | undefined): void {
    if (before === after) return;
    try {
      this.options.onChange(before, after);
    } catch (error) {
      this.options.log.error({ path: this.options.path, err: error }, "A watch handler failed");
    }
  }

  private markCurrent(): void {
    if (this.problem() === undefined) return;
    const { log, path, onSynced } = this.options;
    if (this.failure !== undefined) log.info({ path }, "The watch has recovered");
    this.failure = undefined;
    this.listed = true;
    this.onFirstList();
    onSynced?.();
  }

  private recordFailure(error: unknown): void {
    const { log, path } = this.options;
    const watching = this.resourceVersion !== undefined;
    // 410 means that our resource version is too old, which is routine. 504 means too new, as after an etcd restore.
    if (hasStatus(error, 410, 504)) this.resourceVersion = undefined;
    if (watching && hasStatus(error, 410)) return;

    const failure = `Cannot ${watching ? "watch" : "list"} ${path}: ${messageOf(error)}`;
    if (failure !== this.failure) log.warn({ path }, failure);
    if (this.failure === undefined) this.failingSince = this.options.clock.now();
    this.failure = failure;
  }
}

function keyOf({ metadata: { namespace, name } }: NamedObject): string {
  return namespace ? `${namespace}/${name}` : name;
}
