import { setTimeout as sleep } from "node:timers/promises";
import {
  DescribeAutoScalingGroupsCommand,
  TerminateInstanceInAutoScalingGroupCommand,
} from "@aws-sdk/client-auto-scaling";
import { KubeApi } from "../sandbox/cluster/api";
import { readKubeconfig } from "../sandbox/cluster/kubeconfig";
import { FIRST_PRICE, type Fleet, SETTLE_MS } from "./fleet";
import { eachOf, EVENTS } from "./groups";
import { type Call, now, progress, type Rig, type Row, until } from "./rig";

const TARGET_MS = 250;
const FLOOD = 10_000;
const SAMPLES = 200;
/** Just slower than the operator paces stack operations, so that no sample waits for its turn. */
const GAP_MS = 300;

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

function updateOf(calls: readonly Call[], stackName: string, after = 0): Call | undefined {
  return calls.find(
    (call) =>
      call.action === "UpdateStack" && call.outcome === "ok" && call.at > after && call.subject?.includes(stackName),
  );
}

/** Gives each group a new price, and times it from just before the event is written. */
async function timeAdvice(rig: Rig, { onSpot }: Fleet, spotPrice: string): Promise<{ text: string; met: boolean }> {
  const seenAt = new Map<string, number>();
  const wanted = new Set<string>();
  let watching = false;
  const bare = new KubeApi(readKubeconfig(rig.sandbox.env.KUBECONFIG));
  void bare.follow<{ metadata: { name: string } }>(EVENTS, "reason=SpotRecommendationGiven", {
    listed: () => void (watching = true),
    changed: ({ metadata: { name } }) => void (wanted.has(name) && seenAt.set(name, now())),
    deleted: () => {},
  });
  await until("the bare watch is open", () => watching);
  const calls = await rig.recordCalls();
  const samples: { stack: string; event: string; at: number }[] = [];
  for (const name of onSpot.slice(0, SAMPLES)) {
    await sleep(GAP_MS);
    const [stack, at] = [rig.groups.scalingGroupOf(name), now()];
    const event = rig.groups.advise(stack, { useSpot: true, spotPrice }).name;
    wanted.add(event);
    samples.push({ stack, event, at });
  }
  await until("every stack is updated", async () => {
    const made = await calls();
    return samples.every(({ stack, event }) => updateOf(made, stack) && seenAt.has(event));
  });
  await bare.close();
  const made = await calls();
  const updates = samples.map(({ stack, at }) => (updateOf(made, stack)?.at ?? NaN) - at);
  const floors = samples.map(({ event, at }) => (seenAt.get(event) ?? NaN) - at);
  const words = (times: number[]): string =>
    `p50 ${percentile(times, 0.5).toFixed(0)}, p99 ${percentile(times, 0.99).toFixed(0)} ms`;
  return {
    text: `${words(updates)} (bare watch: ${words(floors)}; ${samples.length} samples)`,
    met: percentile(updates, 0.99) <= TARGET_MS,
  };
}

export async function adviceLatency(rig: Rig, fleet: Fleet): Promise<Row> {
  progress("One recommendation at a time");
  const { text, met } = await timeAdvice(rig, fleet, "0.03");
  return { work: "Recommendation to UpdateStack", measured: text, target: `p99 ${TARGET_MS} ms`, met };
}

export async function flood(rig: Rig, fleet: Fleet): Promise<Row[]> {
  progress(`${FLOOD} events that are repeats, foreign or malformed`);
  const { groups } = rig;
  const flooded = fleet.onDemand.slice(0, 100);
  await eachOf(flooded, 4, (name) => groups.advise(groups.scalingGroupOf(name), { useSpot: false }).written);
  await until("the first advice is taken", () =>
    flooded.every((name) => groups.get(name)?.status?.usingSpotRecommendations),
  );
  const junk = (index: number): Promise<unknown> => {
    const ours = groups.scalingGroupOf(flooded[index % flooded.length] ?? "");
    if (index % 3 === 0) return groups.advise(ours, { useSpot: false }).written;
    return index % 3 === 1
      ? groups.advise(`foreign-${index}`, { useSpot: true }).written
      : groups.advise(ours, "not json").written;
  };

  // The first flood runs alone, so that any call but the shared polls' is the flood's doing.
  await sleep(SETTLE_MS);
  const calls = await rig.recordCalls();
  await eachOf([...Array(FLOOD).keys()], 2, junk);
  await sleep(SETTLE_MS);
  const isSharedPoll = ({ action, subject }: Call): boolean =>
    action === "DescribeCluster" || (subject === undefined && /^Describe(AutoScalingGroups|Stacks)$/.test(action));
  const caused = (await calls()).filter((call) => !isSharedPoll(call));

  // The second lasts until every sample is taken: a p99 of fewer would be just the slowest one.
  let [timing, sent] = [true, 0];
  const keepFlooding = async (): Promise<void> => {
    while (timing) await junk(sent++);
  };
  const [{ text, met }] = await Promise.all([
    timeAdvice(rig, fleet, "0.04").finally(() => (timing = false)),
    keepFlooding(),
    keepFlooding(),
  ]);
  const named = (await calls()).filter(({ subject = "" }) =>
    flooded.some((name) => subject.includes(groups.scalingGroupOf(name))),
  );
  const count = new Set([...caused, ...named]).size;
  return [
    { work: `${FLOOD} useless events`, measured: `${count} AWS calls`, target: "0", met: count === 0 },
    { work: `Real advice in the midst of ${sent} more`, measured: text, target: `p99 ${TARGET_MS} ms`, met },
  ];
}

/** Half of the fleet gets a new price, and half moves to spot, which starts 250 rollouts. */
export async function adviseAll(rig: Rig, { onSpot, onDemand }: Fleet): Promise<Row> {
  progress("New advice for every group at once");
  const { groups } = rig;
  const names = [...onDemand, ...onSpot];
  const [short = "", hooked = ""] = names.slice(-2).map((name) => groups.scalingGroupOf(name));
  const price = String(Number(FIRST_PRICE) * 3);
  const calls = await rig.recordCalls();
  const startedAt = now();
  await eachOf(
    names,
    4,
    (name) => groups.advise(groups.scalingGroupOf(name), { useSpot: true, spotPrice: price }).written,
  );

  // The last two in the line now need the operator more than the others do.
  await rig.control("PUT", "spot", { scalingGroup: short, available: false });
  const { AutoScalingGroups = [] } = await rig.autoScaling.send(
    new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames: [short, hooked] }),
  );
  const instanceOf = (name: string): string | undefined =>
    AutoScalingGroups.find((group) => group.AutoScalingGroupName === name)?.Instances?.[0]?.InstanceId;
  const troubleAt = now();
  await rig.control("POST", "interrupt", { instanceId: instanceOf(short) });
  await rig.autoScaling.send(
    new TerminateInstanceInAutoScalingGroupCommand({
      InstanceId: instanceOf(hooked),
      ShouldDecrementDesiredCapacity: false,
    }),
  );

  const advised = names.filter((name) => groups.scalingGroupOf(name) !== short);
  await until("every group has its price", () =>
    advised.every((name) => groups.get(name)?.status?.spotPrice === price),
  );
  const tookMs = now() - startedAt;
  const made = await calls();
  const throttled = made.filter(({ outcome }) => outcome === "throttled").length;
  const hookAt =
    made.find(({ action, subject }) => action === "CompleteLifecycleAction" && subject?.includes(hooked))?.at ??
    Infinity;
  const fallbackAt = updateOf(made, short, troubleAt)?.at ?? Infinity;
  const overtaken = made.filter(
    ({ action, at }) => action === "UpdateStack" && at > Math.max(hookAt, fallbackAt),
  ).length;
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(0)} s`;
  return {
    work: `New advice for all ${names.length} groups`,
    measured: `all in ${seconds(tookMs)}, ${throttled} of ${made.length} calls throttled; a hook in ${seconds(hookAt - troubleAt)} and a fallback in ${seconds(fallbackAt - troubleAt)}, ahead of ${overtaken} updates`,
    target: "paced, none lost, those two first",
    met: throttled === 0 && overtaken > names.length / 2,
  };
}
