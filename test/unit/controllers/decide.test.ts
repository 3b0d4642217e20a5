import { expect, test } from "@jest/globals";
import { unitsWanted } from "../../../src/capacity/spot-share";
import { fixtures } from "../../support/manifests";
import { NO_CAPACITY } from "../capacity/views";
import { idsOf, isNew, ModelGroup } from "./model-group";

const { image, newerImage, subnets } = fixtures;
const mixed = (fields: object) => ({ mixedInstancesPolicy: { instanceTypes: [{ type: "m5a.large" }], ...fields } });
const REVERTED = "The last good configuration is back";

const shares = [
  { minSize: 1, baseCapacity: 0, spotRatio: 50 },
  { minSize: 2, baseCapacity: 2, spotRatio: 100 },
  { minSize: 2, baseCapacity: 0, spotRatio: 50 },
  { minSize: 3, baseCapacity: 1, spotRatio: 100 },
];

test.each(shares)("a rollout leaves the share as it was, for one more node at most: %j", ({ minSize, ...share }) => {
  const group = new ModelGroup({ minSize, configuration: mixed(share) });
  group.configure({ image: newerImage });
  group.run(20);
  const spot = unitsWanted("spot", { onDemandBase: share.baseCapacity, spotPercent: share.spotRatio }, minSize);
  expect(group.machines.map(isNew)).toEqual(Array(minSize).fill(true));
  expect(group.machines.filter((machine) => machine.spot)).toHaveLength(spot);
  expect(group.launched.length).toBeLessThanOrEqual(minSize + 1);
  expect(group.status.rollout?.finished).toBe(true);
});

test.each([2, 4])(
  "the operator reaches the spot share if AWS does not, after a move to mixed (maximum %d)",
  (maxSize) => {
    const group = new ModelGroup({ minSize: 2, maxSize });
    group.configure(mixed({ spotRatio: 100 }));
    group.run(30);
    expect(group.machines.map(({ spot }) => spot)).toEqual([true, true]);
    expect([group.launched.length, group.status.rollout?.finished, group.status.mixedSince]).toEqual([
      2,
      true,
      undefined,
    ]);
  },
);

test("a mixed group whose share is off for another reason keeps its nodes", () => {
  const group = new ModelGroup({ minSize: 2, configuration: mixed({ spotRatio: 50 }) });
  group.machines = group.machines.map((machine) => ({ ...machine, spot: false }));
  group.run(30);
  expect(group.launched).toEqual([]);
});

test("a change that AWS cannot launch is reverted in a mixed spot group too", () => {
  const group = new ModelGroup({ minSize: 2, configuration: mixed({ spotRatio: 100 }) });
  const old = idsOf(group);
  group.refusal = (machine) => (isNew(machine) ? "The KMS key is not accessible." : undefined);
  group.configure({ image: newerImage });
  group.run(20);
  expect(group.summary.stall?.message).toContain(`The KMS key is not accessible. ${REVERTED}`);
  expect([idsOf(group), group.status.rollout?.finished]).toEqual([old, true]);
});

test("a canary that AWS keeps replacing before it is late fails all the same", () => {
  const group = new ModelGroup({ minSize: 2 });
  const old = idsOf(group);
  group.joins = (machine) => !isNew(machine);
  group.configure({ image: newerImage });
  group.run(20, () => {
    const unhealthy = group.machines.find((machine) => isNew(machine) && group.now - machine.launchedAt > 240_000);
    if (unhealthy) unhealthy.lifecycleState = "Terminating:Wait";
  });
  expect(group.summary.stall?.message).toMatch(new RegExp(`AWS terminated i-.*${REVERTED}`));
  expect(idsOf(group)).toEqual(old);
});

test("old nodes in a subnet that stays do not vouch for a new subnet", () => {
  const group = new ModelGroup({ minSize: 2 });
  Object.assign(group.machines[0]!, { subnetId: subnets[0] });
  const old = idsOf(group);
  group.joins = ({ subnetId }) => subnetId !== subnets[2];
  group.configure({ subnets: [subnets[0], subnets[2]] });
  group.run(20);
  expect(group.summary.stall?.message).toContain(REVERTED);
  expect([idsOf(group), group.launched.length]).toEqual([old, 1]);
});

test("a Node that fails after it has served is no bad change", () => {
  const group = new ModelGroup({ minSize: 1 });
  group.machines[0]!.node = "not Ready";
  group.run(1);
  expect([group.status.rejection, group.summary.progress?.reason]).toEqual([undefined, "WaitingForNodes"]);
});

test("once the image is fixed, no warning names the instance that never joined", () => {
  const group = new ModelGroup({ minSize: 1, configuration: { image: newerImage } });
  group.machines[0]!.node = "absent";
  group.joins = (machine) => !isNew(machine);
  group.run(1);
  group.stalls = [];
  group.configure({ image });
  group.run(5);
  expect([group.stalls, group.machines.map(({ node }) => node)]).toEqual([[], ["Ready"]]);
});

test.each([{ spotPrice: "0.05" }, mixed({ spotRatio: 100 })])(
  "a group that can get neither kind says so, and takes spot when it is back: %j",
  (configuration) => {
    const group = new ModelGroup({ minSize: 2, configuration });
    group.refusal = ({ spot }) => (spot ? NO_CAPACITY : "VcpuLimitExceeded.");
    group.machines.pop();
    group.run(10);
    expect(group.summary.stall).toMatchObject({ reason: "LaunchFailed", message: expect.stringContaining("Vcpu") });
    group.refusal = ({ spot }) => (spot ? undefined : "VcpuLimitExceeded.");
    group.run(30);
    expect([group.machines.map(({ spot }) => spot), group.status.fallback]).toEqual([[true, true], undefined]);
  },
);

test("a group that is short of on-demand may move to spot", () => {
  const group = new ModelGroup({ minSize: 2 });
  group.refusal = ({ spot }) => (spot ? undefined : "VcpuLimitExceeded.");
  group.machines.pop();
  group.run(10);
  group.configure({ spotPrice: "0.05" });
  group.run(5);
  expect([group.machines.map(({ spot }) => spot), group.status.fallback]).toEqual([[true, true], undefined]);
});

test("a change to a group at its maximum size reaches the stack in one update, with the surge's headroom", () => {
  const group = new ModelGroup({ minSize: 2, maxSize: 2 });
  const before = group.stackOperations;
  group.configure({ image: newerImage });
  group.run(0.5);
  expect([group.stackOperations - before, group.status.rollout?.headroom]).toEqual([1, 1]);

  // The second update removes the headroom. Until it has, the group must not look Ready.
  const readyTooEarly: boolean[] = [];
  group.run(20, () => readyTooEarly.push(!group.summary.progress && group.stackOperations - before < 2));
  expect(readyTooEarly).not.toContain(true);
  expect([group.stackOperations - before, group.machines.map(isNew)]).toEqual([2, [true, true]]);
});

test("a rollout that waits for a suspended Launch process names it", () => {
  const group = new ModelGroup({ minSize: 2 });
  group.suspendedProcesses = ["Launch"];
  group.configure({ image: newerImage });
  group.run(5);
  expect(group.summary.progress?.message).toBe(
    "Replacing 2 outdated nodes (configuration). Waiting for the scaling group's Launch process to be resumed.",
  );
});

test("a restart is not repeated when status loses its record of it", () => {
  const group = new ModelGroup({ minSize: 2, annotations: { "restarted-at": "monday" } });
  group.status = { ...group.status, restart: undefined };
  group.run(20);
  expect(group.launched).toEqual([]);
});
