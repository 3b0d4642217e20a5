import { formatTime } from "../api/time";
import type { KubeClient } from "../kube/client";
import { deletePod, evict, type Eviction } from "../kube/eviction";
import type { ClusterNode } from "../kube/nodes";
import type { Pod } from "../kube/objects";
import { podNameOf } from "../kube/pods";
import { protectingAnnotationOf } from "./do-not-disrupt";

export interface DrainRequest {
  readonly node: ClusterNode;
  /** The drain waits for the pods, and the Node, that ask not to be disrupted. */
  readonly canWait: boolean;
  /**
   * `delete-pods` removes pods despite their budgets and annotations, and bounds the wait for each.
   * `abandon-pods` makes this the last try, so no pod is kept back for later.
   */
  readonly overdueAction: "delete-pods" | "abandon-pods" | undefined;
  /** Set if AWS shuts the instance down at this time. */
  readonly shutdownAt?: number | undefined;
  readonly drainTimeoutMs: number;
  readonly now: number;
}

export interface RemainingPod {
  readonly name: string;
  /** `retrying` means that the eviction failed for a cause that normally passes by itself. */
  readonly state: "terminating" | "retrying" | "blocked";
  /** Completes a sentence that starts with the pod's name. */
  readonly why: string;
  /** This try has overruled the pod's budget, annotation or grace period. */
  readonly wasForced?: boolean;
}

/** A kubelet needs a moment to clean up after the grace period, and its clock may differ from ours. */
const STUCK_AFTER_MS = 30_000;
const DEFAULT_GRACE_PERIOD_MS = 30_000;
/** Zero would remove the Pod without waiting for the kubelet, and a StatefulSet could then run it twice. */
const SHORTEST_GRACE_PERIOD_SECONDS = 1;

/** Leaves time for the drain's next poll, and for the kubelet to hear of the deletion. */
const SHUTDOWN_MARGIN_MS = 10_000;

/** Whether the pod has to be told to stop now, if it is to get its grace period before the instance shuts down. */
export function isOutOfTime({ spec }: Pod, { shutdownAt = Infinity, now }: DrainRequest): boolean {
  const gracePeriodSeconds = spec?.terminationGracePeriodSeconds ?? DEFAULT_GRACE_PERIOD_MS / 1000;
  return now >= shutdownAt - gracePeriodSeconds * 1000 - SHUTDOWN_MARGIN_MS;
}

/** Takes one pod one step off its node. Gives undefined when the drain no longer has to wait for it. */
export async function removePod(
  client: KubeClient,
  pod: Pod,
  drain: DrainRequest,
  signal: AbortSignal,
): Promise<RemainingPod | undefined> {
  const { deletionTimestamp } = pod.metadata;
  // A deletionTimestamp is the end of the grace period, not its start.
  if (deletionTimestamp !== undefined) return awaitPod(client, pod, Date.parse(deletionTimestamp), drain, signal);

  const name = podNameOf(pod);
  const force = drain.overdueAction === "delete-pods" || isOutOfTime(pod, drain);
  const annotation = drain.canWait ? protectingAnnotationOf(pod) : undefined;
  if (annotation && !force) return { name, state: "blocked", why: `is protected by the annotation ${annotation}` };

  const eviction = await (force ? evictOnLastTry : evict)(client, pod, signal);
  switch (eviction.kind) {
    case "gone":
      return undefined;
    case "retry":
      return { name, state: "retrying", why: "has not been evicted yet" };
    case "accepted": {
      const wasProtected = drain.canWait && (annotation ?? drain.node.doNotDisrupt) !== undefined;
      return { name, state: "terminating", why: "is terminating", wasForced: wasProtected };
    }
    case "blocked":
      if (!force) return { name, state: "blocked", why: eviction.why };
      await deletePod(client, pod, signal);
      return { name, state: "terminating", why: "is terminating", wasForced: true };
  }
}

/** There is no time for another try, so an eviction that fails for any cause counts as blocked. */
async function evictOnLastTry(client: KubeClient, pod: Pod, signal: AbortSignal): Promise<Eviction> {
  const eviction = await evict(client, pod, signal).catch(() => undefined);
  return eviction && eviction.kind !== "retry" ? eviction : { kind: "blocked", why: "could not be evicted" };
}

async function awaitPod(
  client: KubeClient,
  pod: Pod,
  graceEndsAt: number,
  { node, overdueAction, shutdownAt = Infinity, drainTimeoutMs, now }: DrainRequest,
  signal: AbortSignal,
): Promise<RemainingPod | undefined> {
  const name = podNameOf(pod);
  const force = overdueAction === "delete-pods";
  // Only a live kubelet can confirm that a pod has stopped.
  if (now > graceEndsAt && (force || now >= shutdownAt || !node.ready)) return undefined;
  if (now > graceEndsAt + STUCK_AFTER_MS) return { name, state: "blocked", why: describeStuckPod(pod) };

  const gracePeriodMs = (pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000;
  if (gracePeriodMs <= DEFAULT_GRACE_PERIOD_MS) return { name, state: "terminating", why: "is terminating" };
  const terminatingForMs = now - (graceEndsAt - gracePeriodMs);
  if (force && terminatingForMs >= drainTimeoutMs) {
    await deletePod(client, pod, signal, SHORTEST_GRACE_PERIOD_SECONDS);
    return { name, state: "terminating", why: "is terminating", wasForced: true };
  }
  return { name, state: "terminating", why: `is terminating, with a grace period until ${formatTime(graceEndsAt)}` };
}

function describeStuckPod({ metadata: { finalizers: [finalizer] = [] } }: Pod): string {
  return `is still terminating after its grace period${finalizer ? ` (finalizer ${finalizer})` : ""}`;
}
