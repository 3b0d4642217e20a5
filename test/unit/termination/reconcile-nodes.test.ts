import { expect, test } from "@jest/globals";
import { reconcileNodes } from "../../../src/termination/reconcile-nodes";
import type { Json } from "../kube/api-server";
import { until } from "../runtime/manual-clock";
import { byBudget, drainingNode, NODE_PATH, pod } from "./draining-node";

test.each([
  ["Terminating", true],
  ["Terminating:Proceed", undefined],
  ["InService", undefined],
])("a node takes no new pods while its instance is on its way to the hook: %s", async (lifecycleState, cordoned) => {
  const { step, objects, requests } = await drainingNode([pod("a")]);
  const { drain, evicted } = await step(0, { isRequested: false, lifecycleState });
  expect([objects.get("/api/v1/nodes/n1").spec.unschedulable, drain, evicted]).toEqual([cordoned, undefined, []]);
  await step(1, { isRequested: false, lifecycleState });
  expect(requests).toEqual([]);
});

test.each([
  ["before the cordon", 0],
  ["after the cordon", 1],
  ["after the drain was called off", 2],
])("a node is cordoned exactly while it is drained, though the Node watch fell silent %s", async (_, silentFrom) => {
  const { step, objects, silenceWatch } = await drainingNode([pod("a")], { reply: byBudget() });
  for (const [second, isRequested] of [true, false, true, false].entries()) {
    if (second === silentFrom) silenceWatch();
    await step(second, { isRequested });
    expect([second, objects.get(NODE_PATH).spec.unschedulable === true]).toEqual([second, isRequested]);
  }
});

test.each([
  [5, ["late"]],
  [60, []],
])(
  "at the hook, a pod that came after the drain is evicted unless pods are abandoned: %d s",
  async (second, evicted) => {
    const { step, setPods } = await drainingNode([], { afterTimeout: "abandon-pods", deadlineSeconds: 60 });
    expect((await step(0)).drain?.drained).toBe(true);
    setPods([pod("late")]);
    expect((await step(1)).evicted).toEqual([]);
    const atHook = await step(second, { lifecycleState: "Terminating:Wait" });
    expect([atHook.evicted, atHook.drain?.drained === true]).toEqual([evicted, evicted.length === 0]);
  },
);

test("a pod that came after the drain and cannot be evicted is named when the deadline passes", async () => {
  const { step, setPods, events } = await drainingNode([], {
    reply: [500, { message: "etcd is slow" }],
    afterTimeout: "abandon-pods",
    deadlineSeconds: 60,
  });
  expect((await step(0)).drain?.drained).toBe(true);
  setPods([pod("late")]);
  const { drain, error } = await step(5, { isLastChance: true });
  expect([drain?.drained, error?.message]).toEqual([undefined, expect.stringContaining("etcd is slow")]);
  expect((await step(60)).drain?.drained).toBe(true);
  expect(events).toMatchObject([{ reason: "DrainTimedOut", message: expect.stringContaining("late") }]);
});

test("an instance whose call hangs holds up no other", async () => {
  const instances = Array.from({ length: 30 }, (_, index) => ({
    id: `i-${index}`,
    phase: "terminating",
    lifecycleState: "Terminating:Wait",
  }));
  let endHangingCall = () => {};
  const hangingCall = new Promise<void>((resolve) => (endHangingCall = resolve));
  const checkedIds: string[] = [];
  async function confirmNoNode([id]: string[]) {
    checkedIds.push(id);
    if (id === "i-0") await hangingCall;
    throw new Error("Nodes cannot be listed");
  }
  const context: Json = { clock: { now: () => 0 }, settings: { hookTimeoutMs: 60_000 }, nodes: { confirmNoNode } };
  const result = reconcileNodes(context, {
    group: { name: "ig-web", instances } as Json,
    groupLabel: "web",
    requests: new Map(),
    times: { drainTimeoutMs: 0, deregistrationDelayMs: 0 },
    drains: [],
    hooks: new Map(instances.map(({ id }) => [id, 0])),
  });
  await until(() => checkedIds.length === instances.length);
  endHangingCall();
  expect((await result).error?.message).toBe("Nodes cannot be listed");
});
