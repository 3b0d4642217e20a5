import type { KubeClient } from "./client";
import { retryingConflicts } from "./conflicts";
import { hasStatus } from "./kube-error";
import { type ClusterNode, NODES_PATH, toClusterNode } from "./nodes";
import type { KubeNode } from "./objects";

export interface NodePatch {
  readonly metadata: object;
  readonly spec?: object;
}

export interface PatchResult {
  /** The Node as it was last seen, which may be newer than the cache. */
  readonly node: ClusterNode;
  readonly wasPatched: boolean;
}

/** The Node as the API server has it now, or undefined if it has gone. */
export async function readCurrentNode(
  client: KubeClient,
  node: ClusterNode,
  signal: AbortSignal,
): Promise<ClusterNode | undefined> {
  const noPatch = (): undefined => undefined;
  return (await patchCurrentNode(client, node, noPatch, signal))?.node;
}

/**
 * Patches a Node as the API server has it now, and starts again if anyone writes in between. `patchFor` gives undefined
 * if there is nothing to change. The result is undefined if the Node has gone.
 */
export function patchCurrentNode(
  client: KubeClient,
  node: ClusterNode,
  patchFor: (current: ClusterNode, raw: KubeNode) => NodePatch | undefined,
  signal: AbortSignal,
): Promise<PatchResult | undefined> {
  const path = `${NODES_PATH}/${node.name}`;
  return retryingConflicts(async () => {
    const raw = await client.get<KubeNode>(path, signal);
    if (!raw) return undefined;
    const current = toClusterNode(raw);
    // Node names come from IP addresses, so this name may belong to a new instance by now.
    if (current.instanceId !== node.instanceId) return undefined;
    const patch = patchFor(current, raw);
    if (!patch) return { node: current, wasPatched: false };
    const metadata = { ...patch.metadata, resourceVersion: raw.metadata.resourceVersion };
    try {
      const patched = await client.mergePatch<KubeNode>(path, { ...patch, metadata }, signal);
      return { node: toClusterNode(patched), wasPatched: true };
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  });
}
