import { toTimestamp } from "../api/time";
import type { KubeClient } from "../kube/client";
import { type NodePatch, patchCurrentNode, type PatchResult } from "../kube/node-patch";
import {
  DRAIN_ANNOTATION,
  NO_LOAD_BALANCERS_LABEL,
  NO_SCALE_DOWN_ANNOTATION,
  OUTDATED_TAINT,
  APPLIED_CHANGES_ANNOTATION,
  type ClusterNode,
} from "../kube/nodes";
import type { KubeNode } from "../kube/objects";
import { drainRecordOf } from "./drain-record";

export interface DesiredNodeState {
  /** Has a PreferNoSchedule taint, so that evicted pods prefer the nodes that will stay. */
  readonly taintedOutdated: boolean;
  /** Is cordoned, and excluded from load balancers. */
  readonly cordonedForDrain: boolean;
  /** Set to the current time while the node is being drained, so that the Node records when it was cordoned. */
  readonly drainingAt?: number | undefined;
  /** Is cordoned ahead of its drain, and still serves load balancers. */
  readonly unschedulable?: boolean;
  /** Is protected from cluster-autoscaler, which would otherwise remove a new node while it is still empty. */
  readonly scaleDownDisabled: boolean;
  /** These labels are set, and never removed. */
  readonly labels: Readonly<Record<string, string>>;
  /** Each of these labels is set only on a Node that has no value for it. */
  readonly defaultLabels?: Readonly<Record<string, string>>;
}

export const PLAIN_NODE = { taintedOutdated: false, scaleDownDisabled: false, labels: {} };

/** True adds the taint, cordon, label or annotation. False removes it, and undefined leaves it as it is. */
type Change = boolean | undefined;

interface Changes {
  readonly taint: Change;
  readonly cordon: Change;
  readonly noLoadBalancers: Change;
  readonly noScaleDown: Change;
  /** The new value of the annotation that lists what the operator itself set. Null removes the annotation. */
  readonly ownership: string | null | undefined;
  readonly drainRecord: string | null | undefined;
  readonly labels: Readonly<Record<string, string>> | undefined;
}

export function isCordonedByOperator(node: ClusterNode | undefined): boolean {
  return node?.unschedulable === true && node.appliedChanges?.split(",").includes("cordon") === true;
}

/** A node that is only cordoned ahead of its drain still serves load balancers. */
export function isCordonedForDrain(node: ClusterNode | undefined): boolean {
  return isCordonedByOperator(node) && node?.outOfLoadBalancers === true;
}

export function needsPatch(node: ClusterNode, desired: DesiredNodeState): boolean {
  return Object.values(changesFor(node, desired)).some((change) => change !== undefined);
}

/** Brings a Node to the desired state, and removes only what the operator itself set. */
export async function patchNode(
  client: KubeClient,
  node: ClusterNode,
  desired: DesiredNodeState,
  signal: AbortSignal,
): Promise<PatchResult> {
  const untouched = { node, wasPatched: false };
  if (!needsPatch(node, desired)) return untouched;
  function patchIfNeeded(current: ClusterNode, raw: KubeNode): NodePatch | undefined {
    // A warning may have cordoned the node since `desired` was decided. That change queues the group again.
    const drainHasBegunSince = node.drainRecord === undefined && current.drainRecord !== undefined;
    if (drainHasBegunSince && !desired.cordonedForDrain) return undefined;
    return needsPatch(current, desired) ? patchFor(raw, changesFor(current, desired)) : undefined;
  }
  return (await patchCurrentNode(client, node, patchIfNeeded, signal)) ?? untouched;
}

/** Cordons a node whose instance is going away, for its drain or ahead of it. Its `outdated` taint stays as it is. */
export function cordonNode(
  client: KubeClient,
  node: ClusterNode,
  cordon: Pick<DesiredNodeState, "cordonedForDrain" | "drainingAt" | "unschedulable">,
  signal: AbortSignal,
): Promise<PatchResult> {
  return patchNode(client, node, { ...PLAIN_NODE, taintedOutdated: node.taintedOutdated, ...cordon }, signal);
}

function changesFor(node: ClusterNode, desired: DesiredNodeState): Changes {
  const ownedBefore = node.appliedChanges?.split(",") ?? [];
  const owned: string[] = [];

  /** Users and other controllers set these too, so the operator records which ones it set, and removes only those. */
  function changeIfOwned(name: string, present: boolean, isDesired: boolean): Change {
    if (!isDesired) return present && ownedBefore.includes(name) ? false : undefined;
    if (!present || ownedBefore.includes(name)) owned.push(name);
    return present ? undefined : true;
  }

  const cordon = changeIfOwned(
    "cordon",
    node.unschedulable,
    desired.cordonedForDrain || desired.unschedulable === true,
  );
  const noLoadBalancers = changeIfOwned("no-load-balancers", node.outOfLoadBalancers, desired.cordonedForDrain);
  const noScaleDown = changeIfOwned("no-scale-down", node.scaleDownDisabled !== undefined, desired.scaleDownDisabled);
  const ownership = owned.join(",") || null;
  const missingDefaults = Object.entries(desired.defaultLabels ?? {}).filter(([key]) => !(key in node.labels));
  const labels = { ...Object.fromEntries(missingDefaults), ...desired.labels };
  const hasAllLabels = Object.entries(labels).every(([key, value]) => node.labels[key] === value);
  return {
    taint: node.taintedOutdated === desired.taintedOutdated ? undefined : desired.taintedOutdated,
    cordon,
    noLoadBalancers,
    noScaleDown,
    ownership: ownership === (node.appliedChanges ?? null) ? undefined : ownership,
    drainRecord: drainRecordChange(node, desired.drainingAt, cordon === true || noLoadBalancers === true),
    labels: hasAllLabels ? undefined : labels,
  };
}

/** A node that has to be cordoned again may have had new pods and traffic, so its waits start again. */
function drainRecordChange(node: ClusterNode, now: number | undefined, cordonsNow: boolean): Changes["drainRecord"] {
  if (now === undefined) return node.drainRecord === undefined ? undefined : null;
  const record = drainRecordOf(node);
  // A time in the future would make a bounded wait last until then.
  const isUsable = record && [record.cordonedAt, record.emptiedAt].every((time) => !time || Date.parse(time) <= now);
  if (isUsable && !cordonsNow) return undefined;
  return JSON.stringify({ ...record, cordonedAt: toTimestamp(now), emptiedAt: undefined });
}

function patchFor({ spec }: KubeNode, changes: Changes): NodePatch {
  const otherTaints = spec?.taints?.filter(({ key }) => key !== OUTDATED_TAINT) ?? [];
  const ourTaints = changes.taint ? [{ key: OUTDATED_TAINT, effect: "PreferNoSchedule" }] : [];
  return {
    metadata: {
      labels: { ...changes.labels, [NO_LOAD_BALANCERS_LABEL]: patchValue(changes.noLoadBalancers, "true") },
      annotations: {
        [NO_SCALE_DOWN_ANNOTATION]: patchValue(changes.noScaleDown, "true"),
        [APPLIED_CHANGES_ANNOTATION]: changes.ownership,
        [DRAIN_ANNOTATION]: changes.drainRecord,
      },
    },
    spec: {
      unschedulable: patchValue(changes.cordon, true),
      taints: changes.taint === undefined ? undefined : [...otherTaints, ...ourTaints],
    },
  };
}

/** In a merge patch, null removes a field and undefined leaves it alone. */
function patchValue<T>(change: Change, value: T): T | null | undefined {
  if (change === undefined) return undefined;
  return change ? value : null;
}
