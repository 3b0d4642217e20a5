import { LIFECYCLE_LABEL } from "../../api/instance-group";
import { kubeletMaySet } from "../../api/kubelet-labels";
import { type Configuration, nodeLabels } from "../../provisioners/configuration";
import type { Member } from "../../rollout/members";
import { isRolling } from "../../rollout/next-step";
import type { WantedMarks } from "../../rollout/node-marks";
import type { Replacement } from "./replacement";

/** What each instance's Node should carry, by instance id. */
export function decideMarks(
  members: readonly Member[],
  configuration: Configuration,
  { step: { rollout }, current, outdated, allowed, trial }: Replacement,
): Map<string, WantedMarks> {
  const rolling = isRolling(rollout);
  const departing = new Set(rollout?.departures.map(({ instanceId }) => instanceId));
  // Until the trial has passed, no old node is touched.
  const tainted = new Set(rolling && allowed && !trial ? outdated.map(({ id }) => id) : []);
  const rightlyConfigured = new Set(
    [...current, ...outdated.filter(({ cause }) => cause !== "configuration")].map(({ id }) => id),
  );
  const apiLabels = Object.entries(nodeLabels(configuration)).filter(([key]) => !kubeletMaySet(key));

  const surge = new Set<string>();
  let unmarked = rolling ? rollout.surge : 0;
  for (const { id, weight } of current.toSorted(
    (a, b) => (b.details?.launchedAt ?? 0) - (a.details?.launchedAt ?? 0),
  )) {
    if (unmarked > 0) surge.add(id);
    unmarked -= weight;
  }

  return new Map(
    members.map(({ id, phase, details }) => [
      id,
      {
        outdated: tainted.has(id),
        leaving: departing.has(id) || phase === "leaving",
        surge: surge.has(id),
        labels: {
          ...(rightlyConfigured.has(id) && Object.fromEntries(apiLabels)),
          ...(details && { [LIFECYCLE_LABEL]: details.spot ? "spot" : "normal" }),
        },
      },
    ]),
  );
}
