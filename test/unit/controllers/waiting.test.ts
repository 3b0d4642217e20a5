import { expect, test } from "@jest/globals";
import { rolloutStateOf } from "../../../src/disruption/history";
import { MAINTENANCE_ANNOTATION } from "../../../src/kube/nodes";
import { fixtures } from "../../support/manifests";
import { NO_CAPACITY } from "../capacity/views";
import { idsOf, isNew, ModelGroup } from "./model-group";

const MINUTE = 60_000;
const { newerImage, subnets } = fixtures;
const mixed = (spotRatio: number) => ({ mixedInstancesPolicy: { instanceTypes: [{ type: "m5a.large" }], spotRatio } });
const templateOf = ({ decision }: ModelGroup) => decision!.stack.templateInput;

function freeze(group: ModelGroup, minutes: number) {
  const freezes = [{ from: 0, until: group.now + minutes * MINUTE, reason: "Holidays" }];
  group.rules = { calendars: [{ policy: "platform", windows: [], freezes }] };
  return freezes[0].until;
}

function runUntil(group: ModelGroup, isReached: () => unknown) {
  for (let round = 0; round < 50 && !isReached(); round += 1) group.run(0.1);
  expect(isReached()).toBeTruthy();
}

function expectToWait({ summary }: ModelGroup, text: string) {
  expect(summary).toMatchObject({ stall: undefined, progress: undefined, pause: undefined });
  expect(summary.waiting?.message).toContain(text);
}

test("a change reaches the stack at once, waits for longer than any timeout, and then goes on", () => {
  const group = new ModelGroup({ minSize: 2 });
  const until = freeze(group, 40);
  group.configure({ image: newerImage });
  group.run(35);
  expectToWait(group, "the replacement of 2 outdated nodes (configuration) until 2026-01-01T01:44:00Z");
  expect([templateOf(group).configuration.image.id, group.launched]).toEqual([newerImage, []]);
  expect(group.decision?.requeueAt).toBe(until);
  group.run(25);
  expect([group.machines.map(isNew), group.stalls, group.summary.waiting]).toEqual([[true, true], [], null]);
});

test.each([
  ["PolicyUnusable", { calendars: [], problem: "It is invalid." }],
  ["MaxConcurrentGroups", { calendars: [], needsPlaceUnder: { policy: "platform", limit: 1 } }],
])("%s holds a change, and is not shown without one", (reason, rules) => {
  const group = new ModelGroup({ minSize: 1 });
  group.rules = rules;
  group.run(2);
  expect(group.summary.waiting).toBeNull();
  group.configure({ image: newerImage });
  group.run(5);
  expect([group.summary.waiting?.reason, group.launched]).toEqual([reason, []]);
});

test.each([1, 3])("when the gate closes, a drain finishes, none starts, and a surge of %d goes", (maxSurge) => {
  const group = new ModelGroup({ minSize: 4, spec: { strategy: { rollingUpdate: { maxSurge } } } });
  group.drainsFinish = false;
  group.configure({ image: newerImage });
  runUntil(group, () => group.status.drains?.length);
  const draining = group.status.drains!.map(({ instanceId }) => instanceId);
  const staying = group.machines.filter((machine) => !isNew(machine) && !draining.includes(machine.id));
  freeze(group, 60);
  group.run(2);
  expect([...group.decision!.disruption.requests.keys()]).toEqual(expect.arrayContaining(draining));
  group.drainsFinish = true;
  group.run(10);
  expect([group.machines.filter((machine) => !isNew(machine)), group.machines.length]).toEqual([staying, 4]);
  expectToWait(group, "Holidays");
});

test("a canary whose window closes gets its whole time again", () => {
  const group = new ModelGroup({ minSize: 2 });
  group.refusal = (machine) => (isNew(machine) ? "Try again later." : undefined);
  group.configure({ image: newerImage });
  runUntil(group, () => group.status.rolloutHealth?.requestedAt);
  freeze(group, 30);
  group.run(29);
  expect(group.status.rejection).toBeUndefined();
  group.refusal = () => undefined;
  group.run(20);
  expect(group.machines.map(isNew)).toEqual([true, true]);
});

test("a failed change is reverted in a freeze, and its node is replaced", () => {
  const group = new ModelGroup({ minSize: 2, maxSize: 4 });
  const old = idsOf(group);
  freeze(group, 600);
  group.configure({ image: newerImage });
  group.run(3);
  group.scaleTo(3);
  group.run(30, () => group.machines.filter(isNew).forEach((machine) => (machine.node = "not Ready")));
  expect(group.summary.stall?.message).toContain("The last good configuration is back");
  expect([group.machines.map(isNew), idsOf(group).slice(0, 2)]).toEqual([[false, false, false], old]);
});

test.each([
  ["the change of subnets", {}, { subnets: [subnets[0]] }],
  ["the move to mixed instances", {}, mixed(50)],
  ["the change of the spot share", mixed(0), mixed(100)],
])("%s stays out of the stack until the gate opens", (words, configuration, change) => {
  const group = new ModelGroup({ minSize: 2, configuration });
  const operations = group.stackOperations;
  freeze(group, 10);
  group.configure(change);
  group.run(9);
  expectToWait(group, words);
  expect(group.stackOperations).toBe(operations);
  group.run(3);
  expect(group.stackOperations).toBeGreaterThan(operations);
});

test("a group without nodes holds nothing back", () => {
  const group = new ModelGroup({ minSize: 0, maxSize: 2 });
  freeze(group, 10);
  group.configure({ subnets: [subnets[0]] });
  group.run(3);
  expect([templateOf(group).configuration.environment.subnets.length, group.summary.waiting]).toEqual([1, null]);
});

test.each([
  ["plain", { spotPrice: "0.05" }],
  ["mixed", mixed(100)],
])("a %s group falls back in a freeze, and returns to spot after it", (_kind, configuration) => {
  const group = new ModelGroup({ minSize: 1, maxSize: 4, configuration });
  freeze(group, 60);
  group.refusal = ({ spot }) => (spot ? NO_CAPACITY : undefined);
  group.scaleTo(2);
  group.run(10);
  expect(group.machines.map(({ spot }) => spot)).toEqual([true, false]);
  group.refusal = () => undefined;
  group.run(45);
  expectToWait(group, "the return to spot");
  runUntil(group, () => group.status.fallback?.phase !== "Active");
});

test("under an invalid policy, an interrupted node is drained, and the group falls back", () => {
  const group = new ModelGroup({ minSize: 1, configuration: { spotPrice: "0.05" } });
  group.rules = { calendars: [], problem: "It is invalid." };
  group.refusal = ({ spot }) => (spot ? NO_CAPACITY : undefined);
  const [interrupted] = group.machines;
  group.run(0.1, () => group.interrupt(interrupted));
  expect([...group.decision!.disruption.requests.keys()]).toEqual([interrupted.id]);
  group.run(10);
  expect(group.machines.map(({ spot }) => spot)).toEqual([false]);
});

test("a group without nodes has rolled an image out once its stack has it, even in a freeze", () => {
  const group = new ModelGroup({ minSize: 0, maxSize: 2 });
  const isRolledOut = () => rolloutStateOf(group.decision!, group.status).isRolledOut;
  freeze(group, 60);
  group.configure({ image: newerImage });
  group.run(0.1);
  expect(isRolledOut()).toBe(false);
  runUntil(group, isRolledOut);
});

test("repair does not wait, and takes no outdated node along", () => {
  const group = new ModelGroup({ minSize: 5, spec: { repair: { enabled: true } } });
  const [broken, ...others] = group.machines;
  freeze(group, 600);
  group.configure({ image: newerImage });
  broken.node = "not Ready";
  group.run(30);
  expect([group.machines.filter((machine) => !isNew(machine)), group.machines.length]).toEqual([others, 5]);
});

test.each([
  ["waits for a window that comes in time", 30, 180, 30],
  ["goes at once if none does", 170, 180, 0],
  ["waits for an unusable policy only as long as it can", undefined, 80, 30],
])("a node with scheduled maintenance %s", (_name, frozenMinutes, dueInMinutes, startsAfterMinutes) => {
  const group = new ModelGroup({ minSize: 1 });
  const start = group.now;
  if (frozenMinutes) freeze(group, frozenMinutes);
  else group.rules = { calendars: [], problem: "It is invalid." };
  const dueAt = new Date(start + dueInMinutes * MINUTE).toISOString();
  group.machines[0].nodeAnnotations = { [MAINTENANCE_ANNOTATION]: dueAt };
  group.run(40);
  expect(idsOf(group)).toEqual(["i-1"]);
  expect(Math.floor((group.launched[0].launchedAt - start) / MINUTE / 2) * 2).toBe(startsAfterMinutes);
});

test.each([
  [1, "starts before a window that has no room for all of them", 1],
  [4, "waits for a window that has room at that pace", 0],
])("with maxSurge %d, the maintenance of four nodes %s", (maxSurge, _name, launches) => {
  const group = new ModelGroup({ minSize: 4, maxSize: 8, spec: { strategy: { rollingUpdate: { maxSurge } } } });
  const dueAt = new Date(freeze(group, 120) + 60 * MINUTE).toISOString();
  for (const machine of group.machines) machine.nodeAnnotations = { [MAINTENANCE_ANNOTATION]: dueAt };
  group.run(1);
  expect(group.launched).toHaveLength(launches);
});

test("maxNodeAge replaces the old nodes through the gate, and changes no stack", () => {
  const group = new ModelGroup({ minSize: 2 });
  const operations = group.stackOperations;
  group.spec = { ...group.spec, spec: { maxNodeAge: "70m" } };
  freeze(group, 20);
  group.run(2);
  expect([group.summary.waiting, group.decision?.requeueAt]).toEqual([
    null,
    group.machines[0].launchedAt + 70 * MINUTE,
  ]);
  group.run(15);
  expectToWait(group, "2 expired nodes");
  group.run(40);
  expect([idsOf(group), group.stackOperations]).toEqual([["i-2", "i-3"], operations]);
});

test("a rollout that takes longer than maxNodeAge ends", () => {
  const group = new ModelGroup({ minSize: 4 });
  group.spec = { ...group.spec, spec: { maxNodeAge: "1m" } };
  runUntil(group, () => group.status.rollout?.finished);
  expect([group.launched.length, group.machines.length]).toEqual([4, 4]);
});

test("a spot share that a rollout leaves uneven is corrected after the freeze that cut it short", () => {
  const group = new ModelGroup({ minSize: 3, configuration: mixed(50) });
  group.configure({ image: newerImage });
  runUntil(group, () => group.machines.filter((one) => !isNew(one)).length === 1 && group.status.drains?.length);
  for (const machine of group.machines) machine.spot = true;
  freeze(group, 10);
  group.run(8);
  expectToWait(group, "1 outdated node (capacity type)");
  group.run(12);
  expect([group.machines.filter(({ spot }) => spot).length, group.status.mixedSince]).toEqual([1, undefined]);
});
