import { setTimeout as sleep } from "node:timers/promises";
import { CreateStackCommand } from "@aws-sdk/client-cloudformation";
import { Operator } from "../sandbox/operator";
import { eachOf, namesOf } from "./groups";
import { usageOf } from "./process-usage";
import { isWrite, now, progress, type Rig, until } from "./rig";

export const NODES_A_GROUP = 10;
export const FIRST_PRICE = "0.02";
/** Old launch template versions go 30 s after an update, and the flood's ignored events take 50 s to report. */
export const SETTLE_MS = 60_000;
const ONE_POLL_MS = 17_000;

export interface Fleet {
  readonly onSpot: readonly string[];
  readonly onDemand: readonly string[];
  readonly builtInMs: number;
  readonly buildCalls: number;
  readonly cpuMs: number;
  readonly peakMiB: number;
}

export interface Rest {
  readonly callsAMinute: number;
  readonly worstMinute: number;
  readonly writes: number;
  readonly cpuPercent: number;
  readonly residentMiB: number;
  readonly peakMiB: number;
}

export interface Restart {
  readonly readyMs: number;
  readonly reconciledMs: number;
  readonly calls: number;
  readonly writes: number;
}

/** So many groups, half of them on spot, among as many foreign stacks. */
export async function buildFleet(rig: Rig, size: number): Promise<Fleet> {
  progress(`Making ${size} foreign stacks and ${size} groups of ${NODES_A_GROUP} nodes`);
  const TemplateBody = JSON.stringify({ Resources: { Handle: { Type: "AWS::CloudFormation::WaitConditionHandle" } } });
  await eachOf(namesOf("foreign", size), 8, (StackName) =>
    rig.cloudFormation.send(new CreateStackCommand({ StackName, TemplateBody })),
  );

  const { groups } = rig;
  const [onSpot, onDemand] = [namesOf("spot", size / 2), namesOf("steady", size / 2)];
  const calls = await rig.recordCalls();
  const startedAt = now();
  await eachOf(onSpot, 4, (name) => groups.create(name, { nodes: NODES_A_GROUP, spotPrice: FIRST_PRICE }));
  await eachOf(onDemand, 4, (name) => groups.create(name, { nodes: NODES_A_GROUP }));
  await until("all are Ready", () => [...onSpot, ...onDemand].every((name) => groups.isReady(name)));
  const builtInMs = now() - startedAt;
  // The last groups' events are still being written when they turn Ready.
  await sleep(3_000);
  const { cpuMs, peakMiB } = usageOf(rig.operator);
  return { onSpot, onDemand, builtInMs, buildCalls: (await calls()).length, cpuMs, peakMiB };
}

export async function measureRest(rig: Rig, minutes: number): Promise<Rest> {
  progress(`At rest for ${minutes} min`);
  await sleep(SETTLE_MS);
  const writesBefore = await rig.kubernetesWrites();
  const calls = await rig.recordCalls();
  const before = usageOf(rig.operator);
  await sleep(minutes * 60_000);
  const after = usageOf(rig.operator);
  const made = await calls();
  return {
    ...after,
    callsAMinute: made.length / minutes,
    worstMinute: Math.max(
      ...made.map(({ at }) => made.filter((call) => call.at >= at && call.at < at + 60_000).length),
    ),
    writes: made.filter(isWrite).length + (await rig.kubernetesWrites()) - writesBefore,
    cpuPercent: (after.cpuMs - before.cpuMs) / (minutes * 600),
  };
}

/** Counts until a poll after every group has been reconciled, since a write or a look-up could come from any of them. */
export async function measureRestart(rig: Rig, size: number): Promise<Restart> {
  progress("Restart");
  await rig.operator.stop();
  const writesBefore = await rig.kubernetesWrites();
  const calls = await rig.recordCalls();
  const startedAt = now();
  rig.operator = await Operator.start(rig.sandbox);
  const readyMs = now() - startedAt;
  await until("every group is reconciled", async () => {
    await sleep(200);
    const { text } = await rig.operator.get("/metrics");
    const reconciles = Number(/^ig_operator_reconciles_total\{outcome="success"\} (\d+)/m.exec(text)?.[1]);
    return reconciles >= size && /^ig_operator_queue_depth 0$/m.test(text);
  });
  const reconciledMs = now() - startedAt;
  await sleep(ONE_POLL_MS);
  const made = await calls();
  return {
    readyMs,
    reconciledMs,
    calls: made.length,
    writes: made.filter(isWrite).length + (await rig.kubernetesWrites()) - writesBefore,
  };
}
