import { groupKey, groupsPath, type InstanceGroup } from "../api/instance-group";
import { ListWatch } from "../kube/list-watch";
import { NODES_PATH } from "../kube/nodes";
import type { KubeNode } from "../kube/objects";
import type { Clock } from "../runtime/clock";
import { createLogger } from "../runtime/logger";
import { messageOf } from "../runtime/user-error";
import { oneLine } from "./output";
import { describeGroup, describeGroups, groupNamed, nodeSelectorOf, type StatusView } from "./status-view";

/** Policies are listed for each redraw, so it is not done for every change of a group. */
const REDRAW_MS = 1_000;

/**
 * Prints the named group, or else all groups, again whenever the text changes, until the signal fires. A terminal shows
 * only the latest text. A broken connection is shown and waited out, because rollouts are often watched during an
 * upgrade of the control plane.
 */
export async function watchStatus(
  view: StatusView,
  named: InstanceGroup | undefined,
  clock: Clock,
  signal: AbortSignal,
): Promise<void> {
  const { kube, namespace } = view;
  const options = {
    client: kube,
    clock,
    log: createLogger("silent"),
    keep: <T>(object: T): T => object,
    onChange: () => {},
  };
  const groups = new ListWatch<InstanceGroup, InstanceGroup>({ ...options, path: groupsPath(namespace) });
  const nodes =
    named && new ListWatch<KubeNode, KubeNode>({ ...options, path: NODES_PATH, labelSelector: nodeSelectorOf(named) });

  async function render(all: readonly InstanceGroup[]): Promise<string> {
    if (!named || !nodes) return describeGroups(view, all);
    const group = groupNamed(named.metadata.name, all, namespace);
    // The user may lack the right to watch Nodes. With -A, the name may also have passed to another namespace's group.
    const isWatched = nodes.problem() === undefined && groupKey(group) === groupKey(named);
    return describeGroup(view, group, isWatched ? [...nodes.values()].sort(byName) : undefined);
  }

  const watching = Promise.all([groups.run(signal), nodes?.run(signal)]);
  await Promise.allSettled([groups.whenSynced(signal)]);

  let shown: string | undefined;
  while (!signal.aborted) {
    const sorted = [...groups.values()].sort((a, b) => (groupKey(a) < groupKey(b) ? -1 : 1));
    const problem = groups.problem();
    const result = problem === undefined ? await render(sorted).catch(asError) : new Error(problem);
    const text = typeof result === "string" ? result : oneLine(result.message);
    if (text !== shown && !signal.aborted) {
      console.clear();
      if (typeof result === "string") console.log(`${text}\n`);
      else console.error(text);
    }
    shown = text;
    await clock.sleep(REDRAW_MS, signal);
  }
  await watching;
}

function byName(a: KubeNode, b: KubeNode): number {
  return a.metadata.name < b.metadata.name ? -1 : 1;
}

function asError(error: unknown): Error {
  return new Error(messageOf(error));
}
