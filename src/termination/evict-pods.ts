import pLimit from "p-limit";
import type { KubeClient } from "../kube/client";
import type { Pod } from "../kube/objects";
import { needsEviction, podNameOf } from "../kube/pods";
import { isProtectedPod } from "./do-not-disrupt";
import { type DrainRequest, isOutOfTime, type RemainingPod, removePod } from "./remove-pod";
import { findReturnedPods } from "./returning-pods";

interface Removals {
  /** The pods that the drain waits for now. The critical ones are listed only once it is their turn. */
  readonly remaining: readonly RemainingPod[];
  /** The pods whose calls failed. They are not in `remaining`, although they may still be on the node. */
  readonly failed: readonly { readonly name: string; readonly error: Error }[];
}

interface EvictionProgress extends Removals {
  /** The pods that came back to the cordoned node and are left on it, as `namespace/name`. */
  readonly returned: readonly string[];
}

const EVICTIONS_AT_ONCE = 10;
/** The priority of `system-cluster-critical`. `system-node-critical` is higher, and users' classes must be lower. */
const SYSTEM_CRITICAL_PRIORITY = 2_000_000_000;

/** Tries once to evict the pods of a cordoned node. It does not wait, so call it again until no pod remains. */
export async function evictPods(
  client: KubeClient,
  podsOnNode: readonly Pod[],
  drain: DrainRequest,
  signal: AbortSignal,
): Promise<EvictionProgress> {
  const evictable = podsOnNode.filter(needsEviction).sort((a, b) => (podNameOf(a) < podNameOf(b) ? -1 : 1));
  const waitsForProtectedPods = drain.canWait && drain.overdueAction === undefined;
  const cameBack = await findReturnedPods(client, drain.node, evictable, signal);
  const returned = cameBack.filter((pod) => !(waitsForProtectedPods && isProtectedPod(pod)));
  const pods = evictable.filter((pod) => !returned.includes(pod));

  // Ordinary pods may need a critical one, such as DNS or a storage driver, until they have stopped.
  const goesLast = (pod: Pod): boolean => isCritical(pod) && !isOutOfTime(pod, drain);
  const firstPods = pods.filter((pod) => !goesLast(pod));
  const first = await removePods(client, firstPods, drain, signal);
  const firstHaveGone = first.failed.length === 0 && first.remaining.length === 0;
  const isTurnOfLast = firstHaveGone || drain.overdueAction === "abandon-pods";
  const last = await removePods(client, isTurnOfLast ? pods.filter(goesLast) : [], drain, signal);
  return {
    remaining: [...first.remaining, ...last.remaining],
    failed: [...first.failed, ...last.failed],
    returned: returned.map(podNameOf),
  };
}

function isCritical({ spec }: Pod): boolean {
  return (spec?.priority ?? 0) >= SYSTEM_CRITICAL_PRIORITY;
}

async function removePods(
  client: KubeClient,
  pods: readonly Pod[],
  drain: DrainRequest,
  signal: AbortSignal,
): Promise<Removals> {
  const limit = pLimit(EVICTIONS_AT_ONCE);
  // One pod's failed call must not keep the others from being evicted.
  const outcomes = await Promise.allSettled(pods.map((pod) => limit(removePod, client, pod, drain, signal)));
  return {
    remaining: outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? (outcome.value ?? []) : [])),
    failed: pods.flatMap((pod, index) => {
      const outcome = outcomes[index];
      return outcome?.status === "rejected" ? { name: podNameOf(pod), error: outcome.reason as Error } : [];
    }),
  };
}
