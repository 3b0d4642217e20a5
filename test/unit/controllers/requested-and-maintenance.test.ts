import { describe, expect, test } from "@jest/globals";
import { fixtures } from "../../support/manifests";
import { deleteNode, expectAtRest, fail, groupOf, LOCKED, REPLACE } from "./failing-nodes";
import { idsOf } from "./model-group";

const MAINTENANCE = { "instancemgr.keikoproj.io/maintenance": "2026-01-09T00:00:00Z" };

test("the replace annotation replaces that node despite the lock, with repair off, and honours do-not-disrupt", () => {
  const group = groupOf(3, {});
  group.spec = { ...group.spec, annotations: LOCKED };
  const chosen = group.machines[1]!;
  chosen.nodeAnnotations = REPLACE;
  const requests: unknown[] = [];
  group.run(5, () => requests.push(...(group.decision?.disruption.requests.values() ?? [])));
  expect(requests[0]).toEqual({ reason: "Requested", canWait: true });
  expect(idsOf(group)).not.toContain(chosen.id);
  expectAtRest(group, 3, 1);
});

test("during a change, a requested node goes before the other outdated ones", () => {
  const group = groupOf(3);
  group.configure({ image: fixtures.newerImage });
  group.machines[2]!.nodeAnnotations = REPLACE;
  const drained = new Set<string>();
  group.run(10, () => group.status.drains?.forEach(({ instanceId }) => drained.add(instanceId)));
  expect([...drained]).toEqual(["i-2", "i-0", "i-1"]);
});

describe.each([
  ["requested", REPLACE],
  ["maintenance", MAINTENANCE],
])("a %s node", (_, annotations) => {
  test("stays untouched until its replacement is usable", () => {
    const group = groupOf(3, {});
    const old = Object.assign(group.machines[0]!, { nodeAnnotations: annotations });
    group.joins = () => false;
    group.run(8, () => expect(group.decision?.disruption.requests.size).toBe(0));
    expect([group.launched.length, old.lifecycleState]).toEqual([1, "InService"]);
    group.joins = () => true;
    group.run(5);
    expect(idsOf(group)).not.toContain(old.id);
    expectAtRest(group, 3, 1);
  });

  test.each([
    [false, [1, 2, 4], /i-6 did not join .* Another is launched at 2026-/],
    [true, [1, 2, 3, 5], /i-7 did not join .* repair waits until 2026-/],
  ])("backs off while its replacements never join, with repair.enabled %s", (enabled, timeoutsApart, words) => {
    const group = groupOf(3, { enabled });
    const old = idsOf(group);
    group.machines[0]!.nodeAnnotations = annotations;
    group.joins = () => false;
    group.run(125);
    const gaps = group.launched.slice(1).map((one, index) => one.launchedAt - group.launched[index]!.launchedAt);
    expect(gaps.map((ms) => Math.floor(ms / 600_000))).toEqual(timeoutsApart);
    expect(group.summary.stall).toEqual({
      reason: "NodeNotReady",
      message: expect.stringMatching(words),
    });
    expect(idsOf(group)).toEqual([...old, group.launched.at(-1)!.id]);
    const failed = [...group.launched];
    group.joins = (machine) => !failed.includes(machine);
    group.run(90);
    expectAtRest(group, 3, failed.length + 1);
  });

  test("does not have an instance removed whose Node was deleted, with repair off", () => {
    const group = groupOf(3, {});
    const { id } = deleteNode(group, group.machines[1]);
    group.machines[0]!.nodeAnnotations = annotations;
    group.run(15);
    expect(idsOf(group)).toContain(id);
    expect(group.summary.stall?.message).toContain(`of instance ${id} was deleted`);
  });
});

test("a request that is taken back and made again does not wait for the back-off", () => {
  const group = groupOf(3, {});
  const old = Object.assign(group.machines[0]!, { nodeAnnotations: REPLACE as Record<string, string> });
  group.joins = () => false;
  group.run(45);
  old.nodeAnnotations = {};
  group.run(2);
  expectAtRest(group, 3, 3);
  old.nodeAnnotations = REPLACE;
  group.run(13);
  expect(group.launched).toHaveLength(5);
});

test("one replacement that never joins beside one that works starts no back-off", () => {
  const group = groupOf(4, {}, { strategy: { rollingUpdate: { maxSurge: 2 } } });
  for (const machine of group.machines.slice(0, 2)) machine.nodeAnnotations = REPLACE;
  group.joins = (machine) => machine !== group.launched[0];
  group.run(16);
  expectAtRest(group, 4, 3);
});

test("a dead node that is not repaired does not keep another from leaving before its maintenance", () => {
  const group = groupOf(3, {});
  const dead = fail(group, group.machines[0]);
  const scheduled = Object.assign(group.machines[1]!, { nodeAnnotations: MAINTENANCE });
  group.joins = () => false;
  group.run(8);
  expect(idsOf(group)).toContain(scheduled.id);
  group.joins = () => true;
  group.run(8);
  expect(idsOf(group)).not.toContain(scheduled.id);
  expect([group.machines.length, idsOf(group).includes(dead.id)]).toEqual([3, true]);
});
