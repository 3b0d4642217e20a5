import type { V1Node } from "@kubernetes/client-node";
import { nodesOf, type ClusterState, type NodeGroup } from "./node-group";
import { countNewNodes, isDaemon, isReady, nodeInfoOf, packOnto } from "./scheduling";
import type { AutoscalerSettings } from "./settings";

const NO_SCALE_DOWN = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

export type Decision = { readonly group: NodeGroup } & (
  | { readonly reason: "scale-up"; readonly size: number }
  | { readonly reason: "launch-failed" }
  | { readonly reason: "unregistered" | "scale-down"; readonly instanceId: string }
);

interface Scan {
  readonly now: number;
  readonly settings: AutoscalerSettings;
  readonly groups: readonly NodeGroup[];
  readonly cluster: ClusterState;
  readonly scaledUpAt: number;
}

/** Notes how long each group has been short, and each instance unregistered or empty. It must come before `decide`. */
export function observe({ now, groups, cluster }: Scan): void {
  for (const group of groups) {
    const { size, instances } = group.cached;
    const sample = nodesOf(group, cluster).find(takesPods);
    if (sample) group.template = nodeInfoOf(sample, cluster.podsOn(sample).filter(isDaemon));
    group.shortSince = size > instances.length ? (group.shortSince ?? now) : undefined;
    if (nodesOf(group, cluster).length >= size) group.isScalingUp = false;

    const since = (before: ReadonlyMap<string, number>, applies: (node?: V1Node) => boolean): Map<string, number> =>
      new Map(
        instances
          .filter(({ id, isTerminating }) => !isTerminating && applies(cluster.nodeByInstance.get(id)))
          .map(({ id }) => [id, before.get(id) ?? now]),
      );
    group.unregisteredSince = since(group.unregisteredSince, (node) => !node);
    group.emptySince = since(group.emptySince, (node) => node !== undefined && isUnneeded(node, cluster));
  }
}

/** What one scan does. Like cluster-autoscaler, it cleans up first, and scales down only if it does not scale up. */
export function decide(scan: Scan): Decision[] {
  const cleanUps = scan.groups.flatMap((group) => cleanUp(scan, group));
  if (cleanUps.length > 0) return cleanUps;
  const scaleUp = chooseScaleUp(scan);
  return scaleUp ? [scaleUp] : scan.groups.flatMap((group) => scaleDown(scan, group));
}

/** Cluster-autoscaler gives up on instances that do not launch or join, whoever raised desired capacity. */
function cleanUp({ now, settings }: Scan, group: NodeGroup): Decision[] {
  const { cached, shortSince, launchHasFailed, unregisteredSince } = group;
  const hasGivenUp = shortSince !== undefined && (launchHasFailed || now - shortSince >= settings.maxNodeProvisionMs);
  if (hasGivenUp && cached.size > cached.minSize) return [{ group, reason: "launch-failed" }];
  const overdue = removable(group, unregisteredSince, now - settings.maxNodeProvisionMs);
  return overdue.map((instanceId) => ({ group, reason: "unregistered", instanceId }));
}

function chooseScaleUp({ now, groups, cluster }: Scan): Decision | undefined {
  if (cluster.unschedulable.length === 0) return undefined;
  const existing = [...cluster.nodeByInstance.values()]
    .filter(takesPods)
    .map((node) => nodeInfoOf(node, cluster.podsOn(node)));
  const upcoming = groups.flatMap((group) => {
    const { template, cached } = group;
    const length = cached.size - nodesOf(group, cluster).length;
    return template ? Array.from({ length }, () => structuredClone(template)) : [];
  });
  const pods = packOnto(cluster.unschedulable, [...existing, ...upcoming]);
  for (const group of groups) {
    const { template, cached, backoffUntil } = group;
    if (!template || now < backoffUntil) continue;
    const added = countNewNodes(pods, template, cached.maxSize - cached.size);
    if (added > 0) return { group, reason: "scale-up", size: cached.size + added };
  }
  return undefined;
}

function scaleDown({ now, settings, scaledUpAt }: Scan, group: NodeGroup): Decision[] {
  if (now - scaledUpAt < settings.scaleDownDelayAfterAddMs) return [];
  const unneeded = removable(group, group.emptySince, now - settings.scaleDownUnneededMs);
  return unneeded.map((instanceId) => ({ group, reason: "scale-down", instanceId }));
}

/** The instances whose time is at or before the cut-off, as far as the group's minimum allows. */
function removable({ cached }: NodeGroup, times: ReadonlyMap<string, number>, cutOff: number): string[] {
  const due = [...times].filter(([, since]) => since <= cutOff).map(([id]) => id);
  return due.slice(0, Math.max(0, cached.size - cached.minSize));
}

function takesPods(node: V1Node): boolean {
  return isReady(node) && !node.spec?.unschedulable;
}

function isUnneeded(node: V1Node, cluster: ClusterState): boolean {
  const isProtected = node.metadata?.annotations?.[NO_SCALE_DOWN] === "true";
  const pods = cluster.podsOn(node);
  // Cluster-autoscaler places pending pods in its own simulation first, so a node that one is about to get is not empty.
  const stillPending = packOnto(cluster.unschedulable, takesPods(node) ? [nodeInfoOf(node, pods)] : []);
  const expectsPod = stillPending.length < cluster.unschedulable.length;
  return isReady(node) && !isProtected && !expectsPod && pods.every(isDaemon);
}
