import { describe, expect, test } from "@jest/globals";
import { fixtures } from "../../support/manifests";
import { crdStrategy } from "../../support/rolling-upgrades";
import { deleteNode, expectAtRest, fail, groupOf, LOCKED, REPLACE } from "./failing-nodes";
import { idsOf, isNew, type Machine, type ModelGroup } from "./model-group";

const FAULTS: [string, (group: ModelGroup) => Machine, RegExp][] = [
  ["KubeletStopped", (group) => fail(group, group.machines[0]), /has not been Ready since .*"broken"/],
  ["NotReady", (group) => fail(group, group.machines[0], "Ready", "False"), /has not been Ready since/],
  ["KernelReady", (group) => fail(group, group.machines[0], "KernelReady", "False"), /KernelReady=False since/],
  ["NodeDeleted", (group) => deleteNode(group, group.machines[0]), /The Node gone of instance i-0 was deleted/],
];

describe.each([1, 3])("in a group of %i", (size) => {
  test.each(FAULTS)("%s stalls the group after repair.after, and replaces nothing by default", (cause, harm, words) => {
    const group = groupOf(size, {});
    harm(group);
    group.run(9);
    expect([group.summary.stall, group.summary.progress?.message]).toEqual([undefined, expect.stringMatching(words)]);
    group.run(60);
    expect(group.summary.stall).toEqual({ reason: "NodeUnhealthy", message: expect.stringMatching(words) });
    expect(new Set(group.stalls).size).toBe(1);
    expect(group.status.unhealthyNodes).toMatchObject([{ instanceId: "i-0", cause }]);
    expect([group.launched, group.status.rejection]).toEqual([[], undefined]);
  });

  test.each(FAULTS)("%s is repaired new before old, despite the lock", (_, harm) => {
    const group = groupOf(size);
    group.spec = { ...group.spec, annotations: LOCKED };
    const bad = harm(group);
    group.run(9.5);
    expect(group.launched).toEqual([]);
    group.joins = () => false;
    group.run(5);
    expect([group.launched.length, bad.lifecycleState, group.decision?.disruption.requests.size]).toEqual([
      1,
      "InService",
      0,
    ]);
    group.joins = (machine) => machine !== bad;
    group.run(5);
    expect([idsOf(group).includes(bad.id), group.stalls]).toEqual([false, []]);
    expectAtRest(group, size, 1);
  });

  test("replacements that never join are tried ever less often, until one works", () => {
    const group = groupOf(size);
    const bad = fail(group, group.machines[0]);
    group.joins = () => false;
    group.run(135);
    const gaps = group.launched.slice(1).map((one, index) => one.launchedAt - group.launched[index]!.launchedAt);
    expect(gaps.map((ms) => Math.floor(ms / 600_000))).toEqual([2, 3, 5]);
    expect(group.summary.stall?.message).toMatch(/A replacement has failed too, so repair waits until 2026-/);
    expect(idsOf(group)).toContain(bad.id);
    group.joins = () => true;
    group.run(140);
    expectAtRest(group, size, 5);
    expect([group.status.repair, group.status.rejection]).toEqual([undefined, undefined]);
  });
});

test.each([
  ["DiskPressure", "True"],
  ["KernelReady", "Unknown"],
])("%s=%s is no fault", (type, status) => {
  const group = groupOf(2);
  fail(group, group.machines[0], type, status);
  group.run(20);
  expectAtRest(group, 2, 0);
});

test.each<[string, (group: ModelGroup, machine: Machine) => unknown]>([
  ["loses its kubelet", (group, machine) => fail(group, machine)],
  [
    "keeps its start-up taint",
    (_, one) => (one.taints = [{ key: "node.cilium.io/agent-not-ready", effect: "NoExecute" }]),
  ],
])("a replacement that %s starts the back-off, although it takes the group above maxUnhealthy", (_, harm) => {
  const group = groupOf(3, { enabled: true, after: "15m" });
  const bad = fail(group, group.machines[0]);
  group.run(15);
  group.run(13, () => {
    for (const machine of group.launched) if (machine.node === "Ready" && !machine.conditions) harm(group, machine);
  });
  expect([group.status.repair?.failures, idsOf(group).includes(bad.id)]).toEqual([1, true]);
  expect(group.launched.length).toBe(1);
});

test("a node that recovers keeps its place, and the surge goes", () => {
  const group = groupOf(3);
  const old = idsOf(group);
  const bad = fail(group, group.machines[0]);
  group.joins = () => false;
  group.run(13);
  bad.conditions = [];
  group.run(3);
  expect(idsOf(group)).toEqual(old);
  expectAtRest(group, 3, 1);
});

test("repair stops above maxUnhealthy, which counts nodes that have only just failed", () => {
  const group = groupOf(10);
  for (const machine of group.machines.slice(0, 2)) fail(group, machine);
  group.run(9);
  const third = fail(group, group.machines[2]);
  group.run(3);
  expect(group.summary.stall?.message).toContain("maxUnhealthy allows 2 unhealthy nodes and the group has 3");
  expect(group.launched).toEqual([]);
  third.conditions = [];
  group.run(8);
  expectAtRest(group, 10, 2);
});

test("an instance that never joins is replaced at nodeReadyTimeout", () => {
  const group = groupOf(3);
  group.machines.pop();
  group.joins = (machine) => machine !== group.launched[0];
  group.run(13);
  expectAtRest(group, 3, 2);
});

test("nothing is judged while the Node watch is stale", () => {
  const group = groupOf(3);
  fail(group, group.machines[0]);
  group.nodeWatchProblem = "down";
  group.run(30);
  expect([group.launched, group.stalls]).toEqual([[], []]);
});

test("a deleted Node is still known as that after a restart, and is not guessed at after a loss of status", () => {
  const group = groupOf(3, {});
  const bad = deleteNode(group, group.machines[0]);
  group.run(1);
  bad.deletedNode = undefined;
  group.joins = () => false;
  group.run(10);
  expect(group.summary.stall?.message).toContain("was deleted, and has been missing since");
  group.status = { ...group.status, unhealthyNodes: undefined };
  group.run(11);
  expect(group.summary.stall?.message).toContain("Either its Node was deleted, or it did not join");
});

test("a Node that was deleted while no operator ran is known from the last NodesReady", () => {
  const group = groupOf(3, {});
  const lastTransitionTime = new Date(group.now - 60_000).toISOString();
  group.status.conditions = [{ type: "NodesReady", status: "True", lastTransitionTime }];
  group.machines[0]!.node = "absent";
  group.joins = () => false;
  group.run(1);
  expect(group.status.unhealthyNodes).toMatchObject([{ cause: "NodeDeleted" }]);
});

test.each(["1970-01-01T00:00:00Z", "2030-01-01T00:00:00Z"])("a node whose clock says %s gets repair.after", (time) => {
  const group = groupOf(3);
  fail(group, group.machines[0], "Ready", "False").conditions![0]!.lastTransitionTime = time;
  group.run(9);
  expect(group.launched).toEqual([]);
  group.run(5);
  expectAtRest(group, 3, 1);
});

test.each([
  ["Unknown", "abandon-pods", 0],
  ["False", "delete-pods", 180_000],
])("the drain of a node with Ready=%s ends with %s", (status, action, afterMs) => {
  const group = groupOf(2, { enabled: true, drainTimeout: "3m" });
  const { id } = fail(group, group.machines[0], "Ready", status);
  const seen: unknown[] = [];
  group.run(14, () => {
    const request = group.decision?.disruption.requests.get(id);
    if (request)
      seen.push([request.reason, request.deadline?.action, request.deadline!.at - group.now + group.roundMs]);
  });
  expect(seen[0]).toEqual(["Unhealthy", action, afterMs]);
});

test("a repair survives the loss of its part of status", () => {
  const group = groupOf(3);
  fail(group, group.machines[0]);
  group.run(15, () => Object.assign(group.status, { unhealthyNodes: undefined, repair: undefined }));
  expectAtRest(group, 3, 1);
});

describe("during a change", () => {
  function changed(isBad: (index: number) => boolean) {
    const group = groupOf(6, { enabled: true, maxUnhealthy: "100%" });
    group.configure({ image: fixtures.newerImage });
    group.run(90, () => {
      for (const [index, machine] of group.launched.entries()) {
        if (isNew(machine) && isBad(index)) machine.node = "not Ready";
      }
    });
    return group;
  }

  test("one bad machine is repaired, and the rollout finishes", () => {
    const group = changed((index) => index === 2);
    expectAtRest(group, 6, 7);
    expect(group.machines.every(isNew)).toBe(true);
  });

  test("a new node that keeps its start-up taint is repaired too", () => {
    const group = groupOf(3);
    group.configure({ image: fixtures.newerImage });
    const taints = [{ key: "node.cilium.io/agent-not-ready", effect: "NoExecute" }];
    group.run(35, () => Object.assign(group.launched[1] ?? {}, { taints }));
    expectAtRest(group, 3, 4);
  });

  test("a bad canary is reverted, not repaired", () => {
    const group = changed(() => true);
    expect(group.summary.stall?.message).toContain("The last good configuration is back");
    expect([group.launched.length, group.machines.some(isNew)]).toEqual([1, false]);
  });

  test("a change that breaks every other node is not carried through", () => {
    const group = changed((index) => index % 2 === 1);
    expect(group.summary.stall?.message).toContain("its configuration may be at fault");
    expect(group.machines.every(isNew)).toBe(false);
  });

  test("editing spec.repair does not lift a rejection, and applies to the reverted group", () => {
    const group = changed(() => true);
    group.spec = { ...group.spec, spec: { repair: { enabled: true, after: "1m" } } };
    const { id } = fail(group, group.machines[0]);
    const operations = group.stackOperations;
    group.run(5);
    expect([idsOf(group).includes(id), group.machines.some(isNew)]).toEqual([false, false]);
    expect(group.summary.stall?.message).toContain("The last good configuration is back");
    // The surge needs room above maxSize, which is added and removed again.
    expect(group.stackOperations - operations).toBeLessThanOrEqual(2);
  });

  test.each([
    ["the lock", { annotations: LOCKED }],
    ["the crd strategy", { spec: { repair: { enabled: true }, strategy: { type: "crd", crd: crdStrategy } } }],
  ])("under %s only the unhealthy node is replaced", (_, overrides) => {
    const group = groupOf(3);
    group.spec = { ...group.spec, ...overrides };
    group.configure({ image: fixtures.newerImage });
    const [, ...healthy] = idsOf(group);
    fail(group, group.machines[0]);
    group.run(30, () => expect(group.summary.progress?.message ?? "").not.toContain("outdated"));
    expect(idsOf(group)).toEqual([...healthy, group.launched[0]!.id]);
    expect(group.status.rollout?.finished).toBe(true);
  });
});

test("a node that someone else has cordoned is named and not counted, and stays", () => {
  const group = groupOf(3);
  group.machines[1]!.cordoned = true;
  group.run(30);
  const message = "2 of 3 nodes are Ready. Someone else has cordoned i-1.";
  expect(group.summary.nodesReady).toEqual({ isTrue: false, reason: "NodesCordoned", message });
  expectAtRest(group, 3, 0);
});

describe("a new node with a failed condition of the monitoring agent", () => {
  const breakKernels = (group: ModelGroup, machines: Machine[]) =>
    machines.filter(({ conditions }) => !conditions).forEach((one) => fail(group, one, "KernelReady", "False"));

  test("does not take a requested node's place", () => {
    const group = groupOf(3, {});
    group.machines[0]!.nodeAnnotations = REPLACE;
    group.run(13, () => breakKernels(group, group.launched));
    expect(idsOf(group)).toContain("i-0");
    expect(group.summary.stall?.message).toContain("KernelReady=False");
  });

  test("fails its change", () => {
    const group = groupOf(3, {});
    const old = idsOf(group);
    group.configure({ image: fixtures.newerImage });
    group.run(30, () => breakKernels(group, group.launched));
    expect(group.summary.stall?.message).toMatch(/KernelReady=False.*The last good configuration is back/);
    expect(idsOf(group)).toEqual(old);
  });

  test("only pauses its change if the old nodes have the condition too", () => {
    const group = groupOf(3, {});
    group.configure({ image: fixtures.newerImage });
    group.run(30, () => breakKernels(group, group.machines));
    expect(group.summary.stall?.message).toContain("Old nodes have it too");
    expect([group.status.rejection, group.launched.length]).toEqual([undefined, 1]);
  });
});

test("repair.after runs on while Ready flips between False and Unknown, and starts again after a recovery", () => {
  const group = groupOf(3);
  const bad = fail(group, group.machines[0]);
  group.run(8);
  bad.conditions = [];
  group.run(1);
  for (const status of ["False", "Unknown", "False"]) {
    fail(group, bad, "Ready", status);
    group.run(3);
  }
  expect(group.launched).toEqual([]);
  fail(group, bad, "Ready", "Unknown");
  group.run(5);
  expect(idsOf(group)).not.toContain(bad.id);
});
