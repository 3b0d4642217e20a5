import { toTimestamp } from "../api/time";
import { pollDelayMs } from "../aws/poll-loop";
import type { StepContext } from "../group/step";
import type { KubeClient } from "../kube/client";
import type { ClusterNode } from "../kube/nodes";
import type { Pod, VolumeAttachment } from "../kube/objects";
import { isFinished } from "../kube/pods";
import { type DrainRecord, drainRecordOf, updateDrainRecord } from "./drain-record";

/*
 * If an instance is terminated before its volumes have left it, their pods may wait minutes on the next node. The Node
 * lists a volume until it is unmounted. From then until it has detached, only its VolumeAttachment shows it.
 */

export interface VolumeContext extends StepContext {
  readonly kube: KubeClient;
  /** Gives undefined if the operator may not list them. */
  readonly listVolumeAttachments: () => Promise<readonly VolumeAttachment[] | undefined>;
}

interface EmptyNode {
  readonly node: ClusterNode;
  /** The pods that a drain leaves on the node. */
  readonly pods: readonly Pod[];
  readonly drainTimeoutMs: number;
  readonly now: number;
}

interface VolumeWait {
  readonly volumes: readonly string[];
  readonly nextLookAt: number;
}

/** EBS normally detaches a volume well within a minute. */
const MAX_WAIT_MS = 120_000;

/** Call this before the pods are evicted. It saves the drain of a node without volumes from looking for any. */
export async function recordVolumes({ kube, signal }: VolumeContext, node: ClusterNode): Promise<void> {
  if (!node.volumes?.attached.length || drainRecordOf(node)?.hadVolumes) return;
  await updateDrainRecord(kube, node, (record) => ({ ...record, hadVolumes: true }), signal);
}

/** Gives undefined once the evicted pods' volumes have detached, or have had their time. */
export async function waitForVolumes(context: VolumeContext, empty: EmptyNode): Promise<VolumeWait | undefined> {
  const { node, pods, drainTimeoutMs, now } = empty;
  const record = drainRecordOf(node);
  // Without a live kubelet nothing is unmounted, and terminating the instance is what frees the volumes.
  if (!node.ready || (!record?.hadVolumes && !node.volumes?.attached.length)) return undefined;
  const emptiedAt = record?.emptiedAt === undefined ? now : Date.parse(record.emptiedAt);
  const giveUpAt = emptiedAt + Math.min(MAX_WAIT_MS, drainTimeoutMs);
  if (now >= giveUpAt) return undefined;

  // The start is recorded before the list, so that a list that keeps failing cannot prolong the wait.
  if (record?.emptiedAt === undefined) {
    const withEmptiedAt = (before: DrainRecord): DrainRecord => ({ emptiedAt: toTimestamp(now), ...before });
    await updateDrainRecord(context.kube, node, withEmptiedAt, context.signal);
  }
  const unmounting = unmountingVolumes(node, pods);
  const volumes = unmounting.length > 0 ? unmounting : await detachingVolumes(context, node);
  if (volumes.length === 0) return undefined;
  // Nodes are watched, and VolumeAttachments are not.
  const pollAt = unmounting.length > 0 ? Infinity : now + pollDelayMs(now - emptiedAt, MAX_WAIT_MS);
  return { volumes: volumes.toSorted(), nextLookAt: Math.min(pollAt, giveUpAt) };
}

function unmountingVolumes({ volumes }: ClusterNode, pods: readonly Pod[]): string[] {
  const { attached = [], inUse = [] } = volumes ?? {};
  // The pods that stay, such as a DaemonSet's, keep their volumes. A Node does not say whose a volume is, so they are
  // counted. While more volumes are in use than those pods claim, the kubelet has yet to unmount some.
  const hasSpareMounts = inUse.length > claimsOf(pods.filter((pod) => !isFinished(pod))).size;
  const leaving = hasSpareMounts ? attached : attached.filter((name) => !inUse.includes(name));
  // A CSI volume is named `kubernetes.io/csi/DRIVER^HANDLE`.
  return leaving.map((name) => name.slice(name.indexOf("^") + 1));
}

function claimsOf(pods: readonly Pod[]): Set<string> {
  const claims = pods.flatMap(({ metadata, spec }) =>
    (spec?.volumes ?? []).flatMap(({ name, persistentVolumeClaim, ephemeral }) => {
      const claim = ephemeral ? `${metadata.name}-${name}` : persistentVolumeClaim?.claimName;
      return claim === undefined ? [] : `${metadata.namespace}/${claim}`;
    }),
  );
  return new Set(claims);
}

async function detachingVolumes(context: VolumeContext, node: ClusterNode): Promise<string[]> {
  const attachments = await context.listVolumeAttachments();
  if (!attachments) {
    const message =
      "The operator may not list VolumeAttachments, so a drain waits only until volumes are unmounted. " +
      "Run: kubectl apply -k config/rbac";
    context.recordEvent({ type: "Warning", reason: "VolumeAttachmentsForbidden", message });
    return [];
  }
  const onNode = attachments.filter(({ spec }) => spec.nodeName === node.name);
  const deleted = onNode.filter(({ metadata }) => metadata.deletionTimestamp !== undefined);
  // A volume leaves the Node's list a moment before its VolumeAttachment is deleted.
  const isAboutToDetach = deleted.length === 0 && onNode.length > (node.volumes?.attached.length ?? 0);
  return (isAboutToDetach ? onNode : deleted).map(
    ({ metadata, spec }) => spec.source.persistentVolumeName ?? metadata.name,
  );
}
