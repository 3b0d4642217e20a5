import { describe, expect, test } from "@jest/globals";
import { fixtures } from "../../support/manifests";
import { changed, CILIUM, CRASH, expectAtRest, groupOf } from "./canary-group";
import { isNew, type Machine, type ModelGroup } from "./model-group";
import { NO_ROOM } from "./model-pods";

const { image, newerImage } = fixtures;
const REVERTED = "The last good configuration is back";

describe("a canary that is Ready", () => {
  const ageOf = (group: ModelGroup, { launchedAt }: Machine) => group.now - launchedAt;
  const cases: [string, (group: ModelGroup, machine: Machine) => unknown, string][] = [
    ["keeps a well-known start-up taint", (_, machine) => (machine.taints = [CILIUM]), `taint ${CILIUM.key}`],
    [
      "fails after 6 seconds",
      (group, machine) => ageOf(group, machine) > 6_000 && (machine.node = "not Ready"),
      '"runtime is down"',
    ],
    [
      "keeps failing and recovering",
      (group, machine) => (machine.node = ageOf(group, machine) % 20_000 ? "Ready" : "not Ready"),
      "is not Ready",
    ],
    [
      "cannot run a DaemonSet",
      (group) => (group.pods.agent = (machine) => (isNew(machine) ? CRASH : {})),
      "CrashLoopBackOff",
    ],
    [
      "keeps restarting a DaemonSet pod",
      (group) =>
        (group.pods.agent = (machine) => ({
          restarts: isNew(machine) ? Math.floor(ageOf(group, machine) / 20_000) : 0,
        })),
      "restarted",
    ],
  ];

  test.each(cases)("but %s costs no old node, and is reverted", (_, breakNode, words) => {
    const { group, lost } = changed(3);
    group.run(2.5, () => group.machines.filter(isNew).forEach((machine) => breakNode(group, machine)));
    expect(group.summary.stall?.message).toContain(words);
    expect(group.summary.stall?.message).toContain(REVERTED);
    expect([lost(), group.launched.length]).toEqual([0, 1]);
    expectAtRest(group, image);
  });

  test("but keeps a taint of startupTaints does not count as capacity when the spec changes again", () => {
    const startupTaints = [{ key: "example.com/preparing", effect: "NoSchedule" }];
    const { group, lost } = groupOf(3, {}, { startupTaints });
    group.configure({ image: newerImage });
    group.run(1, () => group.machines.filter(isNew).forEach((machine) => (machine.taints = startupTaints)));
    group.joins = () => false;
    group.configure({ labels: { tried: "again" } });
    group.run(1);
    expect([lost(), group.launched.length, group.machines.length]).toEqual([0, 2, 4]);
  });

  test("passes although a DaemonSet fails, if that fails on the old nodes too", () => {
    const { group } = changed(3);
    group.pods.agent = () => CRASH;
    group.run(2);
    expectAtRest(group, newerImage);
    expect(group.stalls).toEqual([]);
  });
});

describe("a failure after the canary", () => {
  test.each([{}, { maxSurge: 0 }])(
    "of pods that no longer fit costs one node, and quotes the scheduler: %j",
    (strategy) => {
      const { group, lost } = groupOf(3, strategy, { instanceType: "m5.xlarge" });
      group.pods.fits = ({ type }) => type === "m5.xlarge";
      group.configure({ instanceType: "m5.large" });
      group.run(3.5);
      expect(group.summary.stall?.message).toContain(`is not scheduled: "${NO_ROOM}". ${REVERTED}`);
      expect([lost(), group.machines.map(({ type }) => type)]).toEqual([1, Array(3).fill("m5.xlarge")]);
      expectAtRest(group, image);
    },
  );

  test.each([1, 3])("of pods that crash on the new nodes is reverted, in a group of %i", (size) => {
    const { group, lost } = changed(size);
    group.pods.webOn = (machine) => (isNew(machine) ? CRASH : {});
    group.run(3.5);
    expect(group.summary.stall?.message).toMatch(new RegExp(`CrashLoopBackOff.*${REVERTED}`));
    expect(lost()).toBe(1);
    expectAtRest(group, image, size);
  });

  test("of most new nodes stops the rollout at once, and rolls them back", () => {
    const { group, lost } = changed(6, { pauseTime: "20s" });
    while (group.machines.filter(isNew).length < 3) group.run(0.01);
    group.run(0.1);
    const lostBefore = lost();
    const failing = group.machines.filter(isNew).slice(0, 2);
    group.run(3.5, () => failing.forEach((machine) => (machine.node = "not Ready")));
    expect(group.summary.stall?.message).toMatch(new RegExp(`^2 new nodes failed.*runtime is down.*${REVERTED}`));
    expect(lost()).toBe(lostBefore);
    expectAtRest(group, image, 6);
  });
});

test("a type that cannot launch costs no node, although the autoscaler keeps cutting desired capacity", () => {
  const { group, lost } = groupOf(3, { nodeReadyTimeout: "4m" });
  group.spec = { ...group.spec, minSize: 1 };
  group.refusal = ({ type }) => (type === "m5.xlarge" ? "We do not have sufficient m5.xlarge capacity." : undefined);
  group.configure({ instanceType: "m5.xlarge" });
  for (let cuts = 0; cuts < 4; cuts++) {
    group.run(1.1);
    if (!group.status.rejection) group.scaleTo(group.machines.length);
  }
  group.run(1);
  expect(group.summary.stall?.message).toContain(`m5.xlarge capacity. ${REVERTED}`);
  expect([lost(), group.status.rollout?.base]).toEqual([0, 3]);
});

describe("a group at zero", () => {
  test("says that a change is untried, until a node has run it", () => {
    const { group } = groupOf(1);
    group.spec = { ...group.spec, minSize: 0 };
    group.scaleTo(0);
    group.run(1);
    expect(group.summary.nodesReady?.message).toBe("0 of 0 nodes are Ready.");
    group.configure({ image: newerImage });
    group.run(1);
    expect(group.summary.nodesReady).toMatchObject({ isTrue: true, message: expect.stringContaining("untried") });
    group.scaleTo(3);
    group.run(1);
    expectAtRest(group, newerImage);
  });

  test("reverts a type that cannot launch, although the autoscaler takes each request back", () => {
    const { group } = groupOf(1);
    group.spec = { ...group.spec, minSize: 0 };
    group.scaleTo(0);
    group.refusal = ({ type }) => (type === "m5.xlarge" ? "We do not have sufficient m5.xlarge capacity." : undefined);
    group.configure({ instanceType: "m5.xlarge" });
    group.run(1);
    for (let tries = 0; tries < 3; tries++) {
      group.scaleTo(1);
      group.run(0.2);
      group.scaleTo(0);
      group.run(0.35);
    }
    expect(group.summary.stall?.message).toContain(`m5.xlarge capacity. ${REVERTED}`);
  });
});
