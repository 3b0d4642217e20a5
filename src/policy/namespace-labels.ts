import type { KubeClient } from "../kube/client";
import type { Labels } from "../kube/label-selector";
import { ListWatch } from "../kube/list-watch";
import type { NamedObject } from "../kube/objects";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import { messageOf } from "../runtime/user-error";

interface NamespaceLabelsOptions {
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  /** Called with a namespace if only its labels have changed. */
  readonly onChange: (namespace?: string) => void;
}

const NAMESPACES_PATH = "/api/v1/namespaces";

/** Caches the labels of the cluster's namespaces. */
export class NamespaceLabels {
  private readonly watch: ListWatch<NamedObject, Labels>;
  /** The namespaces that `load` has read and the watch has not delivered yet. */
  private readonly aheadOfWatch = new Map<string, Labels>();

  constructor(private readonly options: NamespaceLabelsOptions) {
    const { onChange, ...connection } = options;
    this.watch = new ListWatch({
      ...connection,
      path: NAMESPACES_PATH,
      keep: labelsOf,
      onChange: (before, after) => {
        const namespace = (after ?? before)?.["kubernetes.io/metadata.name"];
        if (namespace !== undefined) this.aheadOfWatch.delete(namespace);
        if (after) onChange(namespace);
      },
      onSynced: onChange,
    });
  }

  run(signal: AbortSignal): Promise<void> {
    return this.watch.run(signal);
  }

  whenSynced(signal: AbortSignal): Promise<void> {
    return this.watch.whenSynced(signal);
  }

  all(): Labels[] {
    return [...this.watch.values(), ...this.aheadOfWatch.values()];
  }

  get(namespace: string): Labels | undefined {
    return this.watch.get(namespace) ?? this.aheadOfWatch.get(namespace);
  }

  hasFailedFor(durationMs: number): boolean {
    return this.watch.isFailing && this.watch.lastingProblem(durationMs) !== undefined;
  }

  /**
   * Reads a namespace that the cache lacks. Watches are not ordered among themselves, so a group can arrive before its
   * namespace does. If the read fails, the namespace stays unknown.
   */
  async load(namespace: string, signal: AbortSignal): Promise<void> {
    if (this.watch.get(namespace)) return;
    const { client, log } = this.options;
    try {
      // The operator has the right to list namespaces, but not to get one.
      const selectors = { fieldSelector: `metadata.name=${namespace}` };
      const [found] = await client.list<NamedObject>(NAMESPACES_PATH, selectors, signal);
      if (found && !this.watch.get(namespace)) this.aheadOfWatch.set(namespace, labelsOf(found));
    } catch (error) {
      signal.throwIfAborted();
      this.aheadOfWatch.delete(namespace);
      log.warn({ namespace }, `Cannot read the namespace: ${messageOf(error)}`);
    }
  }
}

function labelsOf({ metadata }: NamedObject): Labels {
  return metadata.labels ?? {};
}
