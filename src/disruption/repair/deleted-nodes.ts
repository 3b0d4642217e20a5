import type { UnhealthyNode } from "../../api/schema/repair";
import type { GroupStatus } from "../../api/status";
import { conditionOf } from "../../group/conditions";
import type { GroupInstance } from "../../group/instances";
import type { DeletedNode } from "../../kube/node-index";

/** Conditions and EC2's launch times are both given to the second. */
const TIME_RESOLUTION_MS = 1_000;

interface DeletionEvidence {
  readonly now: number;
  readonly status: GroupStatus;
  readonly nodeReadyTimeoutMs: number;
  /** The deletions that this process has watched. */
  readonly watchedDeletionOf: (instanceId: string) => DeletedNode | undefined;
}

/** Marks the instances that are known to have had a Node, so that they are not taken for ones that never joined. */
export function withDeletedNodes(instances: readonly GroupInstance[], evidence: DeletionEvidence): GroupInstance[] {
  const recorded = new Map(evidence.status.unhealthyNodes?.map((node) => [node.instanceId, node]));
  return instances.map((instance) =>
    instance.node
      ? instance
      : { ...instance, deletedNode: deletedNodeOf(instance, recorded.get(instance.id), evidence) },
  );
}

function deletedNodeOf(
  { id, details }: GroupInstance,
  recorded: UnhealthyNode | undefined,
  evidence: DeletionEvidence,
): DeletedNode | undefined {
  const { now, status, nodeReadyTimeoutMs, watchedDeletionOf } = evidence;
  if (recorded?.cause === "NodeDeleted") return { name: recorded.node, at: Date.parse(recorded.since) };
  const watched = watchedDeletionOf(id);
  if (watched) return watched;
  if (recorded?.node !== undefined) return { name: recorded.node, at: now };

  // The Node went while no operator ran. If every instance had a Ready Node after this one's launch, so did this one.
  const nodesReady = conditionOf(status, "NodesReady");
  if (!details || nodesReady?.status !== "True") return undefined;
  const wasCounted = details.launchedAt < Date.parse(nodesReady.lastTransitionTime ?? "") + TIME_RESOLUTION_MS;
  // An instance that was launched just before then may have been missing from the read, and may still be booting.
  return wasCounted && now >= details.launchedAt + nodeReadyTimeoutMs ? { name: undefined, at: now } : undefined;
}
