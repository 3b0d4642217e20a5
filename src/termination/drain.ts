import type { Drain } from "../api/status";
import { formatTime, toTimestamp } from "../api/time";
import type { ClusterNode } from "../kube/nodes";
import type { Pod } from "../kube/objects";
import { listPodsOnNode } from "../kube/pods";
import { drainRecordOf } from "./drain-record";
import { evictPods } from "./evict-pods";
import type { RemainingPod } from "./remove-pod";
import { type DrainTimes, shutdownTimeOf, type TerminationRequest } from "./request";
import { recordVolumes, type VolumeContext, waitForVolumes } from "./volumes";

export interface DrainInput {
  readonly instanceId: string;
  /** The Node as it is after its cordon. */
  readonly node: ClusterNode;
  readonly request: TerminationRequest;
  readonly times: DrainTimes;
  /** What status says about this drain so far. */
  readonly previous: Drain | undefined;
}

export interface DrainStep {
  readonly drain: Drain;
  /** Set when no pod is left to poll for. */
  readonly nextLookAt?: number;
}

const MAX_ITEMS_SHOWN = 3;
/** A deadline can be the very start of a drain, and one failed call should not cost a pod its eviction. */
const MIN_RETRY_PERIOD_MS = 30_000;

/**
 * Takes the drain of a cordoned node one step: evict its pods, then let its volumes detach and load balancers drop it.
 * It does not wait, so call it again until the drain says `drained`.
 */
export async function continueDrain(context: VolumeContext, input: DrainInput): Promise<DrainStep> {
  const { kube, clock, signal, recordEvent } = context;
  const { node, request, times, previous } = input;
  const { canWait = false, deadline } = request;
  const now = clock.now();
  const drain = drainEntryOf(input, now);
  const shutdownAt = shutdownTimeOf(request);
  const isPastDeadline = deadline !== undefined && now >= deadline.at;
  const overdueAction = isPastDeadline && deadline.action !== "delete-pods-in-time" ? deadline.action : undefined;
  if (canWait && node.doNotDisrupt !== undefined && !isPastDeadline) {
    return { drain: { ...drain, blockedBy: `the Node is protected by the annotation ${node.doNotDisrupt}` } };
  }

  await recordVolumes(context, node);
  const pods = await listPodsOnNode(kube, node.name, signal);
  const evictions = { node, canWait, overdueAction, shutdownAt, drainTimeoutMs: times.drainTimeoutMs, now };
  const { remaining, returned, failed } = await evictPods(kube, pods, evictions, signal);
  const forced = remaining.filter(({ wasForced }) => wasForced);
  if (forced.length > 0) {
    const cause =
      shutdownAt === undefined
        ? `drainTimeout has passed on ${node.name}`
        : `AWS shuts ${node.name} down at ${formatTime(shutdownAt)}`;
    const message = `${cause}, so these pods are being deleted: ${namesOf(forced)}.`;
    recordEvent({ type: "Warning", reason: "DrainForced", message });
  }
  signal.throwIfAborted();
  const givesUp = overdueAction === "abandon-pods" && now >= Date.parse(drain.since) + MIN_RETRY_PERIOD_MS;
  // This comes after the warning, because the next step sees a deleted pod only as one that is terminating.
  if (failed[0] && !givesUp) throw failed[0].error;

  if (overdueAction !== "abandon-pods") {
    if (remaining.length > 0) {
      // A forced drain bounds its wait for a terminating pod, so that wait needs nobody's attention.
      const isEnding = overdueAction === "delete-pods" && remaining.every(({ state }) => state === "terminating");
      return { drain: withRemainingPods(drain, remaining, isOverdue(drain, times, now) && !isEnding) };
    }
    const waitsEndAt = shutdownAt ?? Infinity;
    const wait = now < waitsEndAt ? await waitBeforeTermination(context, input, pods, now) : undefined;
    if (wait) return { ...wait, nextLookAt: Math.min(wait.nextLookAt, waitsEndAt) };
  } else if (remaining.length > 0 || failed.length > 0) {
    const lost = `These pods are lost with ${node.name}: ${namesOf([...remaining, ...failed])}.`;
    const why =
      request.reason === "Deleted"
        ? "drainTimeout has passed, so the deletion goes ahead."
        : "The kubelet has stopped, so the drain does not wait.";
    recordEvent({ type: "Warning", reason: "DrainTimedOut", message: `${why} ${lost}` });
  }

  if (returned.length > 0 && !previous?.drained) {
    const message = `These pods ignore the cordon and came back to ${node.name}, so they end with it: ${returned.join(", ")}.`;
    recordEvent({ type: "Warning", reason: "PodsIgnoreCordon", message });
  }
  return { drain: { ...drain, drained: true } };
}

/** What status says about a drain whose step has failed. It still stalls at its timeout. */
export function failedDrain(input: DrainInput, now: number): Drain {
  const { previous, times } = input;
  if (previous?.drained || previous?.blockedBy !== undefined) return previous;
  const drain = drainEntryOf(input, now);
  const cause = "its calls to the Kubernetes API are failing";
  return isOverdue(drain, times, now) ? { ...drain, blockedBy: cause } : { ...drain, waitingFor: cause };
}

function drainEntryOf({ instanceId, node, request, previous }: DrainInput, now: number): Drain {
  return {
    instanceId,
    node: node.name,
    // The first reason stays: a node that the operator terminates ends up in the lifecycle hook too. Only an
    // interruption takes a drain over, because it changes the rules.
    reason: request.reason === "Interrupted" ? request.reason : (previous?.reason ?? request.reason),
    since: previous?.since ?? drainRecordOf(node)?.cordonedAt ?? toTimestamp(now),
  };
}

function isOverdue({ since }: Drain, { drainTimeoutMs }: DrainTimes, now: number): boolean {
  return now >= Date.parse(since) + drainTimeoutMs;
}

/** A pod that is refused its eviction blocks the drain at once. After the timeout, any pod does. */
function withRemainingPods(drain: Drain, remaining: readonly RemainingPod[], anyPodBlocks: boolean): Drain {
  const describe = (pods: readonly RemainingPod[]): string =>
    summarise(pods.map(({ name, why }) => `pod ${name} ${why}`));
  const blocked = remaining.filter(({ state }) => state === "blocked");
  if (blocked.length > 0) return { ...drain, blockedBy: describe(blocked) };
  return anyPodBlocks ? { ...drain, blockedBy: describe(remaining) } : { ...drain, waitingFor: describe(remaining) };
}

/** What is left to wait for when the node has no pod to evict. Both waits are bounded, so neither stalls the group. */
async function waitBeforeTermination(
  context: VolumeContext,
  input: DrainInput,
  pods: readonly Pod[],
  now: number,
): Promise<Required<DrainStep> | undefined> {
  const { node, times } = input;
  const drain = drainEntryOf(input, now);
  const volumeWait = await waitForVolumes(context, { node, pods, drainTimeoutMs: times.drainTimeoutMs, now });
  if (volumeWait) {
    const waitingFor = summarise(volumeWait.volumes.map((name) => `volume ${name} is detaching`));
    return { drain: { ...drain, waitingFor }, nextLookAt: volumeWait.nextLookAt };
  }
  const delayEndsAt = Date.parse(drainRecordOf(node)?.cordonedAt ?? drain.since) + times.deregistrationDelayMs;
  if (now >= delayEndsAt) return undefined;
  const waitingFor = `deregistrationDelay ends at ${formatTime(delayEndsAt)}`;
  return { drain: { ...drain, waitingFor }, nextLookAt: delayEndsAt };
}

function namesOf(pods: readonly { readonly name: string }[]): string {
  return pods.map(({ name }) => name).join(", ");
}

function summarise(items: readonly string[]): string {
  const more = items.length - MAX_ITEMS_SHOWN;
  return [...items.slice(0, MAX_ITEMS_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}
