import pLimit from "p-limit";
import type { KubeClient } from "../kube/client";
import type { NodeIndex } from "../kube/node-index";
import type { ClusterNode } from "../kube/nodes";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import { messageOf } from "../runtime/user-error";
import { cordonNode } from "./node-state";

interface CordonContext {
  readonly kube: KubeClient;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

/** Cordons a node for its drain, outside its group's reconcile. Gives the Node as it is afterwards. */
export async function cordonInterrupted(
  { kube, clock, signal }: CordonContext,
  node: ClusterNode,
): Promise<ClusterNode> {
  return (await cordonNode(kube, node, { cordonedForDrain: true, drainingAt: clock.now() }, signal)).node;
}

const CORDONS_AT_ONCE = 50;
const MAX_WAIT_MS = 1_000;

/**
 * Cordons each node as soon as its warning is heard. When AWS reclaims many at once, the last group's reconcile comes
 * much later than the first one's, and pods that are evicted meanwhile must not land on its nodes.
 */
export class WarningCordon {
  private readonly limit = pLimit(CORDONS_AT_ONCE);

  constructor(
    private readonly context: CordonContext & { readonly log: Logger; readonly nodes: Pick<NodeIndex, "byInstance"> },
  ) {}

  /** Never fails, and does not wait long for the API server, because the group's reconcile cordons the node too. */
  async cordon(instanceId: string): Promise<void> {
    const { clock, log, nodes, signal } = this.context;
    const node = nodes.byInstance(instanceId);
    if (!node) return;
    const cordoned = this.limit(cordonInterrupted, this.context, node).catch((error: unknown) => {
      if (!signal.aborted)
        log.warn({ node: node.name, error: messageOf(error) }, "Could not cordon an interrupted node.");
    });
    await Promise.race([cordoned, clock.sleep(MAX_WAIT_MS, signal)]);
  }
}
