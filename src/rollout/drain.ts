import { inBatches } from "../aws/reads";
import type { KubeClient } from "../kube/client";
import { evict, type Pod } from "../kube/eviction";
import { hasStatus } from "../kube/kube-error";
import type { ClusterNode } from "../kube/nodes";

/** `pods` are all that are still to go, as `namespace/name`. */
type DrainProgress =
  | { readonly kind: "drained" }
  | { readonly kind: "evicting"; readonly pods: string[] }
  | { readonly kind: "blocked"; readonly pods: string[]; readonly blockedBy: string };

interface DrainRequest {
  readonly node: ClusterNode;
  /** Delete the pods that eviction refuses, and wait for none past its grace period. */
  readonly force: boolean;
  readonly now: number;
}

/** A pod that is still there. */
interface Remaining {
  readonly name: string;
  readonly obstacle?: string;
}

const EVICTIONS_AT_ONCE = 10;
/** A kubelet needs a moment after the grace period to clean up, and clocks differ. */
const STUCK_AFTER_MS = 30_000;
const MOST_OBSTACLES_NAMED = 3;

/** One pass over the pods of a cordoned node. It waits for nothing: call it again until it answers `drained`. */
export async function drainOnce(client: KubeClient, drain: DrainRequest, signal: AbortSignal): Promise<DrainProgress> {
  const onNode = await client.list<Pod>("/api/v1/pods", { fieldSelector: `spec.nodeName=${drain.node.name}` }, signal);
  const pods = onNode.filter(mustLeave).sort((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));

  // One pod's failed call must not keep the others from being evicted.
  const outcomes: PromiseSettledResult<Remaining | undefined>[] = [];
  for (const batch of inBatches(pods, EVICTIONS_AT_ONCE)) {
    outcomes.push(...(await Promise.allSettled(batch.map((pod) => moveOn(client, pod, drain, signal)))));
  }
  const remaining = outcomes.flatMap((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value ?? [];
  });

  if (remaining.length === 0) return { kind: "drained" };
  const names = remaining.map(({ name }) => name);
  const obstacles = remaining.flatMap(({ name, obstacle }) => (obstacle ? `pod ${name} ${obstacle}` : []));
  if (obstacles.length === 0) return { kind: "evicting", pods: names };
  return { kind: "blocked", pods: names, blockedBy: summarise(obstacles) };
}

function mustLeave({ metadata, status }: Pod): boolean {
  const finished = status?.phase === "Succeeded" || status?.phase === "Failed";
  const mirror = metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined;
  const daemon = metadata.ownerReferences?.some(({ kind, controller }) => controller && kind === "DaemonSet");
  return !finished && !mirror && !daemon;
}

/** Undefined when the pod no longer needs waiting for. */
async function moveOn(
  client: KubeClient,
  pod: Pod,
  { node, force, now }: DrainRequest,
  signal: AbortSignal,
): Promise<Remaining | undefined> {
  const name = nameOf(pod);
  if (pod.metadata.deletionTimestamp !== undefined) {
    // The stamp is the end of the grace period, not its start.
    const overdueMs = now - Date.parse(pod.metadata.deletionTimestamp);
    // Only a live kubelet can confirm that a pod has stopped.
    if (overdueMs > 0 && (force || !node.ready)) return undefined;
    return overdueMs > STUCK_AFTER_MS ? { name, obstacle: stuck(pod) } : { name };
  }

  const eviction = await evict(client, pod, signal);
  if (eviction.kind === "gone") return undefined;
  if (eviction.kind !== "refused") return { name };
  if (!force) return { name, obstacle: eviction.why };
  await deletePod(client, pod, signal);
  return { name };
}

async function deletePod(client: KubeClient, { metadata }: Pod, signal: AbortSignal): Promise<void> {
  const { namespace, name, uid } = metadata;
  try {
    await client.delete(`/api/v1/namespaces/${namespace}/pods/${name}`, signal, { preconditions: { uid } });
  } catch (error) {
    // Another pod has taken its name, perhaps on another node.
    if (!hasStatus(error, 409)) throw error;
  }
}

function stuck({ metadata: { finalizers: [finalizer] = [] } }: Pod): string {
  return `is still terminating after its grace period${finalizer ? ` (finalizer ${finalizer})` : ""}`;
}

function summarise(obstacles: readonly string[]): string {
  const more = obstacles.length - MOST_OBSTACLES_NAMED;
  return [...obstacles.slice(0, MOST_OBSTACLES_NAMED), ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}

function nameOf({ metadata }: Pod): string {
  return `${metadata.namespace}/${metadata.name}`;
}
