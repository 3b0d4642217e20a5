import { setTimeout as sleep } from "node:timers/promises";
import { eachOf, namesOf } from "./groups";
import { usageOf } from "./process-usage";
import { progress, Rig, type Row, until } from "./rig";

export async function smallFleet(): Promise<Row[]> {
  return [await Rig.use({ workloads: false }, memoryOfTen), await Rig.use({ workloads: false }, createAndDelete)];
}

async function memoryOfTen(rig: Rig): Promise<Row> {
  progress("10 groups of 10 nodes");
  const { groups } = rig;
  const names = namesOf("ten", 10);
  await eachOf(names, 10, (name) => groups.create(name, { nodes: 10 }));
  await until("they are Ready", () => names.every((name) => groups.isReady(name)));
  await sleep(60_000);
  const { residentMiB, peakMiB } = usageOf(rig.operator);
  const measured = `${residentMiB} MiB, peak ${peakMiB}`;
  return { work: "Memory with 10 groups", measured, target: "140 MiB", met: peakMiB <= 140 };
}

async function createAndDelete(rig: Rig): Promise<Row> {
  progress("Create and delete 20 groups, stack operations taking 30 s");
  const { groups } = rig;
  const names = namesOf("brief", 20);
  await rig.control("PUT", "timing", { stackOperationMs: 30_000 });
  const calls = await rig.recordCalls();
  await eachOf(names, 1, (name) => groups.create(name, { nodes: 2 }));
  await until("they are Ready", () => names.every((name) => groups.isReady(name)));
  await eachOf(names, 1, (name) => groups.delete(name));
  await until("they are gone", () => names.every((name) => !groups.get(name)));

  const made = await calls();
  const actions = [...new Set(made.map(({ action }) => action))];
  progress(actions.map((action) => `${action} ${made.filter((call) => call.action === action).length}`).join(", "));
  const each = made.length / names.length;
  return {
    work: "Create and delete 20 groups",
    measured: `${each.toFixed(1)} calls a group`,
    target: "15",
    met: each <= 15,
  };
}
