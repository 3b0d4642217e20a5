import { LRUCache } from "lru-cache";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import type { KubeClient } from "./client";
import { ListWatch } from "./list-watch";
import { type ClusterNode, NODES_PATH, toClusterNode } from "./nodes";
import type { KubeNode } from "./objects";

const REMEMBERED_DELETIONS = 5_000;

export interface DeletedNode {
  readonly name: string | undefined;
  /** When it was first missed. */
  readonly at: number;
}

interface NodeIndexOptions {
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly onChange: (instanceId: string) => void;
  /** Called when the watch has become current, at the start and after each failure. */
  readonly onSynced?: () => void;
}

/** The cluster's Nodes, by the EC2 instance behind each. */
export class NodeIndex {
  private readonly watch: ListWatch<KubeNode, ClusterNode>;
  /** An instance that registered again under another name has two Nodes for a while. */
  private readonly nodes = new Map<string, readonly ClusterNode[]>();
  private readonly deletions = new LRUCache<string, DeletedNode>({ max: REMEMBERED_DELETIONS });

  private readonly client: KubeClient;
  private listing: Promise<Set<string | undefined>> | undefined;

  constructor({ onChange, ...connection }: NodeIndexOptions) {
    this.client = connection.client;
    this.watch = new ListWatch({
      ...connection,
      path: NODES_PATH,
      keep: toClusterNode,
      onChange: (before, after) => {
        for (const instanceId of new Set([before?.instanceId, after?.instanceId])) {
          if (instanceId === undefined) continue;
          const nodes = this.nodes.get(instanceId)?.filter((node) => node !== before) ?? [];
          if (after?.instanceId === instanceId) nodes.push(after);
          if (nodes.length > 0) {
            this.nodes.set(instanceId, nodes);
          } else {
            this.nodes.delete(instanceId);
            this.deletions.set(instanceId, { name: before?.name, at: connection.clock.now() });
          }
          onChange(instanceId);
        }
      },
    });
  }

  run(signal: AbortSignal): Promise<void> {
    return this.watch.run(signal);
  }

  whenSynced(signal: AbortSignal): Promise<void> {
    return this.watch.whenSynced(signal);
  }

  problem(): string | undefined {
    return this.watch.problem();
  }

  byInstance(instanceId: string): ClusterNode | undefined {
    const nodes = this.nodes.get(instanceId);
    return nodes?.find(({ ready }) => ready) ?? nodes?.at(-1);
  }

  /** The last time that the watch saw this instance lose its Node. */
  deletionOf(instanceId: string): DeletedNode | undefined {
    return this.deletions.get(instanceId);
  }

  /**
   * Throws unless the API server itself says that these instances have no Node. A watch can fall silent without failing,
   * so the cache is not enough for a step that would lose a node's pods. Callers that come during a list share it.
   */
  async confirmNoNode(instanceIds: readonly string[], signal: AbortSignal): Promise<void> {
    if (instanceIds.length === 0) return;
    this.listing ??= this.listInstanceIds(signal).finally(() => (this.listing = undefined));
    const joined = await this.listing;
    const missed = instanceIds.find((id) => joined.has(id));
    if (missed !== undefined)
      throw new Error(`Instance ${missed} has a Node that the Node watch has not delivered yet`);
  }

  private async listInstanceIds(signal: AbortSignal): Promise<Set<string | undefined>> {
    const instanceIds = new Set<string | undefined>();
    for await (const { items } of this.client.pages<KubeNode>(NODES_PATH, {}, signal)) {
      for (const node of items) instanceIds.add(toClusterNode(node).instanceId);
    }
    return instanceIds;
  }
}
