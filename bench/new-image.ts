import { percentile, percentiles, type Row, seconds } from "./figures";
import type { Fleet } from "./fleet";
import { MAX_CONCURRENT_GROUPS, NEW_IMAGE } from "./groups";
import { type Call, type Harness, now, progress, until } from "./harness";
import { recordMemory } from "./memory";
import { type BenchNode, listNodes } from "./nodes";

interface Span {
  readonly from: number;
  readonly until: number;
}

const TIMEOUT_MS = 30 * 60_000;

/** Changes the image in the policy's defaults, which queues every group, and follows the first `rollouts` of them. */
export async function measureNewImage(harness: Harness, fleet: Fleet, rollouts: number): Promise<Row[]> {
  progress(`A new image for all groups, ${MAX_CONCURRENT_GROUPS} at a time`);
  const { groups } = harness;
  const oldNodes = await listNodes(harness);
  const admittedAt = new Map<string, number>();
  const releasedAt = new Map<string, number>();
  groups.onChange = ({ metadata: { name }, status }): void => {
    const hasPlace = status?.concurrency?.admittedAt !== undefined;
    if (hasPlace && !admittedAt.has(name)) admittedAt.set(name, now());
    if (hasPlace) releasedAt.delete(name);
    else if (admittedAt.has(name) && !releasedAt.has(name)) releasedAt.set(name, now());
  };
  const calls = await harness.recordCalls();
  const memory = recordMemory(harness, "Memory while nodes are replaced");
  const startedAt = now();
  // A group's whole rollout is then one wave, and the figures show the operator's speed and not its waits.
  const strategy = { rollingUpdate: { maxSurge: "100%", canarySoak: "0s" } };
  await groups.changeDefaults({ strategy, eks: { configuration: { image: NEW_IMAGE } } });
  const count = Math.min(rollouts, fleet.names.length);
  await until(`${count} groups have had a place`, () => releasedAt.size >= count, TIMEOUT_MS);
  const tookMs = now() - startedAt;
  groups.onChange = undefined;
  const memoryRow = memory();

  const recorded = await calls();
  const remainingIds = new Set((await listNodes(harness)).map(({ instanceId }) => instanceId));
  const terminatedIds = new Set(recorded.filter(isTermination).map(({ subject }) => subject));
  // A Node that went without such a call was already on its way out, in an earlier part.
  const nodesToReplace = oldNodes.filter(
    ({ instanceId }) => remainingIds.has(instanceId) || terminatedIds.has(instanceId),
  );
  const spans = [...releasedAt.keys()].map((name) => {
    const ownNodes = nodesToReplace.filter(({ group }) => group === name);
    return rolloutSpan(recorded, groups.scalingGroupOf(name), ownNodes);
  });
  const mostInAws = mostAtOnce(spans);
  const mostPlaces = mostAtOnce(
    [...admittedAt].map(([name, from]) => ({ from, until: releasedAt.get(name) ?? now() })),
  );
  const releases = [...releasedAt.values()].sort((a, b) => a - b);
  const refills = [...admittedAt.values()]
    .slice(MAX_CONCURRENT_GROUPS)
    .map((admission, index) => admission - (releases[index] ?? NaN));
  const slowestRefillMs = percentile(refills, 1);
  return [
    {
      work: "A new image for all groups: groups at a time",
      measured: `at most ${mostPlaces} with a place, and ${mostInAws} changing in AWS; ${count} done in ${seconds(tookMs)}`,
      target: `${MAX_CONCURRENT_GROUPS}`,
      met: Math.max(mostPlaces, mostInAws) <= MAX_CONCURRENT_GROUPS,
    },
    {
      work: "A new image for all groups: refilling a place",
      measured: `${percentiles(refills)}, at most ${slowestRefillMs.toFixed(0)} ms`,
      target: "1 s",
      met: slowestRefillMs <= 1_000,
    },
    memoryRow,
  ];
}

/** From the call that adds a group's first new node to the call that terminates its last old one. */
function rolloutSpan(calls: readonly Call[], scalingGroupName: string, oldNodes: readonly BenchNode[]): Span {
  const surge = calls.find(({ action, subject }) => action === "SetDesiredCapacity" && subject === scalingGroupName);
  const terminations = oldNodes.flatMap(({ instanceId }) =>
    calls.filter((call) => isTermination(call) && call.subject === instanceId).slice(-1),
  );
  if (!surge || terminations.length === 0 || terminations.length < oldNodes.length) {
    throw new Error(`The calls do not show a whole rollout of ${scalingGroupName}`);
  }
  return { from: surge.at, until: Math.max(...terminations.map(({ at }) => at)) };
}

function isTermination({ action }: Call): boolean {
  return action === "TerminateInstanceInAutoScalingGroup";
}

function mostAtOnce(spans: readonly Span[]): number {
  return Math.max(...spans.map(({ from }) => spans.filter((other) => other.from <= from && from < other.until).length));
}
