import { describe, expect, test } from "@jest/globals";
import { fixtures } from "../../support/manifests";
import { changed, expectAtRest, groupOf } from "./canary-group";
import { isNew, type ModelGroup } from "./model-group";

const { image, newerImage, subnets } = fixtures;

describe("the soak", () => {
  /** The time from the first new node's launch until the first drain. */
  function waitOf(group: ModelGroup) {
    let drainedAt = Infinity;
    group.run(1.5, () => group.status.drains?.length && (drainedAt = Math.min(drainedAt, group.now)));
    return drainedAt - group.launched[0]!.launchedAt;
  }

  test("holds the first drain and the rest of the surge, and only those", () => {
    const { group, lost } = changed(3, { maxSurge: 2, maxUnavailable: 1 });
    group.run(0.5);
    expect([lost(), group.launched.length]).toEqual([0, 1]);
    expect(group.summary.progress?.message).toMatch(/canary i-\d+ has to stay usable until .* \(canarySoak\)/);
    group.run(0.6);
    expectAtRest(group, newerImage);
  });

  test("overlaps with the boot of the rest of the surge", () => {
    const { group, lost } = changed(3, { maxSurge: 3 });
    group.joins = ({ launchedAt }) => group.now - launchedAt >= 20_000;
    group.run(0.45);
    expect(group.launched).toHaveLength(1);
    group.run(0.3);
    expect([group.launched.length, lost(), group.status.rolloutHealth?.soaked]).toEqual([3, 0, undefined]);
    group.run(0.5);
    expectAtRest(group, newerImage);
  });

  test("applies to a restart, and not to a move to spot", () => {
    const restarted = groupOf(2).group;
    restarted.spec = { ...restarted.spec, annotations: { "restarted-at": "now" } };
    expect(waitOf(restarted)).toBeGreaterThan(30_000);
    const moved = groupOf(2).group;
    moved.configure({ spotPrice: "0.05" });
    expect(waitOf(moved)).toBeLessThan(10_000);
  });

  test("is served by a new node even if old ones still match the spec", () => {
    const { group } = groupOf(2, { maxUnavailable: 1 });
    Object.assign(group.machines[0]!, { subnetId: subnets[0] });
    group.configure({ subnets: [subnets[0]] });
    expect(waitOf(group)).toBeGreaterThan(30_000);
    expect(group.status.lastGood).toBe(group.status.accepted);
  });

  test("starts again after one fault, even if it is longer than nodeReadyTimeout", () => {
    const { group } = changed(3, { canarySoak: "3m" });
    group.pods.agent = () => ({});
    group.run(2);
    group.pods.agent = (machine) => ({ terminating: isNew(machine) });
    group.run(0.1);
    group.pods.agent = () => ({});
    group.run(4);
    expect(group.stalls).toEqual([]);
    expectAtRest(group, newerImage);
  });

  test("starts again when status is lost", () => {
    const { group, lost } = changed(3);
    group.run(0.4);
    group.status = { ...group.status, rolloutHealth: undefined };
    group.run(0.4);
    expect([lost(), group.launched.length]).toEqual([0, 1]);
    group.run(2);
    expectAtRest(group, newerImage);
  });
});

test("no pod is read at rest, or while the lock holds a change whose canary has soaked", () => {
  const { group } = groupOf(2);
  group.run(1);
  expect(group.pods.reads).toBe(0);
  group.spec = { ...group.spec, annotations: { "lock-upgrades": "true" } };
  group.configure({ image: newerImage });
  group.run(1);
  group.scaleTo(3);
  group.run(1);
  group.pods.reads = 0;
  group.run(1);
  expect([group.pods.reads, group.summary.progress, group.status.lastGood]).toEqual([
    0,
    undefined,
    expect.stringContaining(image),
  ]);
});
