import { z } from "zod";
import type { KubeClient } from "../kube/client";
import { type NodePatch, patchCurrentNode } from "../kube/node-patch";
import { type ClusterNode, DRAIN_ANNOTATION } from "../kube/nodes";

const drainRecordSchema = z.object({
  /** When the drain cordoned the node and took it out of load balancers. */
  cordonedAt: z.iso.datetime(),
  /** Volumes were attached during the drain. */
  hadVolumes: z.boolean().optional(),
  /** When the last pod was seen to be gone. It is set only for a node that had volumes. */
  emptiedAt: z.iso.datetime().optional(),
  /** When the operator asked Auto Scaling to replace the interrupted instance. */
  terminatedAt: z.iso.datetime().optional(),
  /** By the UID of their controller: the UIDs of the pods that ignore the cordon and that the drain evicts. */
  evictOnce: z.record(z.string(), z.array(z.string())).optional(),
});

/** What a drain keeps in an annotation of its Node, so that neither a restart nor a lost status starts it again. */
export type DrainRecord = z.output<typeof drainRecordSchema>;

/** Gives undefined if the Node has no record, or one that cannot be read. */
export function drainRecordOf({ drainRecord }: ClusterNode): DrainRecord | undefined {
  if (drainRecord === undefined) return undefined;
  try {
    return drainRecordSchema.parse(JSON.parse(drainRecord));
  } catch {
    return undefined;
  }
}

/**
 * Changes the record as the API server has it now, since the cached Node may lack the last change. Gives the new
 * record, or undefined if the Node or its record is gone.
 */
export async function updateDrainRecord(
  client: KubeClient,
  node: ClusterNode,
  change: (record: DrainRecord) => DrainRecord,
  signal: AbortSignal,
): Promise<DrainRecord | undefined> {
  function patchFor(current: ClusterNode): NodePatch | undefined {
    const record = drainRecordOf(current);
    return record && { metadata: { annotations: { [DRAIN_ANNOTATION]: JSON.stringify(change(record)) } } };
  }
  const result = await patchCurrentNode(client, node, patchFor, signal);
  return result && drainRecordOf(result.node);
}
