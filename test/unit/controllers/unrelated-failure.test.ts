import { describe, expect, test } from "@jest/globals";
import { fixtures } from "../../support/manifests";
import { changed, CILIUM, CRASH, expectAtRest, groupOf } from "./canary-group";
import { isNew, type ModelGroup } from "./model-group";
import { NO_ROOM } from "./model-pods";

const { newerImage } = fixtures;
const NO_IMAGE = { waiting: "ImagePullBackOff: Back-off pulling image" };

describe("a cause that is not the change", () => {
  const cases: [string, (group: ModelGroup, broken: boolean) => unknown, string, number][] = [
    [
      "a DaemonSet's image",
      ({ pods }, broken) => (pods.agent = (one) => (broken && isNew(one) ? NO_IMAGE : {})),
      "ImagePullBackOff",
      0,
    ],
    [
      "a bad revision of a DaemonSet",
      ({ pods }, broken) => (pods.agent = (one) => (broken && isNew(one) ? { ...CRASH, revision: "2" } : {})),
      "No old node runs that revision",
      0,
    ],
    [
      "a start-up taint whose agent lacks its image",
      ({ pods, machines }, broken) => {
        pods.agent = (one) => (broken && isNew(one) ? NO_IMAGE : {});
        for (const machine of machines.filter(isNew)) machine.taints = broken ? [CILIUM] : [];
      },
      "ImagePullBackOff",
      0,
    ],
    [
      "a start-up taint that the old nodes have too",
      ({ machines }, broken) => machines.forEach((machine) => (machine.taints = broken ? [CILIUM] : [])),
      "Old nodes have it too",
      0,
    ],
    [
      "a workload's image",
      ({ pods }, broken) => (pods.webOn = (one) => (broken && isNew(one) ? NO_IMAGE : {})),
      "ImagePullBackOff",
      1,
    ],
    ["a full cluster", ({ pods }, broken) => (pods.fits = () => !broken), NO_ROOM, 1],
  ];

  test.each(cases)("such as %s pauses the rollout until it ends", (_, setBroken, words, mostLost) => {
    const { group, lost } = changed(3);
    group.run(3, () => setBroken(group, true));
    expect(group.summary.stall).toMatchObject({ reason: "RolloutPaused", message: expect.stringContaining(words) });
    expect([lost(), group.status.rejection]).toEqual([mostLost, undefined]);
    group.run(1.5, () => setBroken(group, false));
    expectAtRest(group, newerImage);
  });

  test("such as an outage that takes the old nodes too pauses the rollout until it ends", () => {
    const { group } = changed(3, { pauseTime: "20s" });
    while (group.machines.filter(isNew).length < 2) group.run(0.01);
    group.run(0.1);
    group.run(3, () => group.machines.forEach((machine) => (machine.node = "not Ready")));
    expect([group.summary.stall?.reason, group.status.rejection]).toEqual(["RolloutPaused", undefined]);
    group.run(2, () => group.machines.forEach((machine) => (machine.node = "Ready")));
    expectAtRest(group, newerImage);
  });

  test("such as a DaemonSet pod that is down for a moment when a long lock ends reverts nothing", () => {
    const { group } = groupOf(2);
    group.spec = { ...group.spec, annotations: { "lock-upgrades": "true" } };
    group.configure({ image: newerImage });
    group.run(1);
    group.scaleTo(3);
    group.run(3);
    group.spec = { ...group.spec, annotations: {} };
    group.pods.agent = (machine) => ({ terminating: isNew(machine) });
    group.run(0.2);
    group.pods.agent = () => ({});
    group.run(2);
    expect(group.stalls).toEqual([]);
    expectAtRest(group, newerImage);
  });

  test("such as AWS picking a smaller one of the same types pauses the rollout", () => {
    const instanceTypes = [{ type: "m5.large" }];
    const { group } = groupOf(2, {}, { instanceType: "m5.xlarge", mixedInstancesPolicy: { instanceTypes } });
    for (const machine of group.machines) Object.assign(machine, { type: "m5.xlarge" });
    group.pods.fits = ({ type }) => type === "m5.xlarge";
    group.configure({ image: newerImage });
    group.run(3.5);
    expect([group.summary.stall?.reason, group.status.rejection]).toEqual(["RolloutPaused", undefined]);
  });

  test("is named if it keeps an evicted pod off the new node", () => {
    const { group } = changed(1, { maxSurge: 0 });
    group.pods.agent = (machine) => (isNew(machine) ? NO_IMAGE : {});
    group.pods.fits = (machine) => !isNew(machine);
    group.run(3);
    expect(group.summary.stall?.message).toMatch(/is not scheduled.*ImagePullBackOff/);
  });

  test("does not use up the time that a pod has to start", () => {
    const { group } = changed(3);
    for (const shape of [NO_IMAGE, { waiting: "ContainerCreating" }, {}]) {
      group.pods.agent = (machine) => (isNew(machine) ? shape : {});
      group.run(shape === NO_IMAGE ? 2 : 1);
    }
    expectAtRest(group, newerImage);
  });

  test("such as one bad machine among good ones is named, and reverts nothing", () => {
    const { group } = changed(3);
    group.run(3, () => group.launched[1] && (group.launched[1].node = "not Ready"));
    expect(group.summary.stall?.message).toMatch(/i-\d+\) is not Ready.*Fix or terminate it/);
    group.launched[1]!.node = "Ready";
    group.run(2);
    expectAtRest(group, newerImage);
  });

  test("such as a quota that the old nodes would exceed too is waited out", () => {
    const { group } = changed(3);
    group.refusal = () => "VcpuLimitExceeded.";
    group.run(3);
    expect([group.summary.stall?.reason, group.status.rejection]).toEqual(["LaunchFailed", undefined]);
    group.refusal = () => undefined;
    group.run(2);
    expectAtRest(group, newerImage);
  });

  test.each([0.1, 0.65])("such as pods that cannot be read, from minute %d, lets no further node go", (minutes) => {
    const { group, lost } = changed(3);
    group.run(minutes);
    const mostLost = lost() + (group.status.drains?.length ?? 0);
    group.pods.failure = "503 Service Unavailable";
    group.run(3);
    expect(lost()).toBeLessThanOrEqual(Math.min(mostLost, 1));
    expect(group.summary.progress?.message).toContain("Waiting until pods can be read: 503");
    group.pods.failure = undefined;
    group.run(2);
    expectAtRest(group, newerImage);
  });
});
