import { describe, expect, test } from "@jest/globals";
import type { Reply, Request } from "../kube/api-server";
import { byBudget, drainingNode, pod, stopping, TIMEOUT_SECONDS } from "./draining-node";

const DAY = 86_400;
const UNAVAILABLE: Reply = [503, { message: "etcd is down" }];
const dns = pod("dns", {}, { priority: 2_000_000_000 });

const failing =
  (...endings: string[]) =>
  ({ path }: Request) =>
    endings.some((ending) => path.endsWith(ending)) ? UNAVAILABLE : undefined;
const lost = (text: string) => ({ reason: "DrainTimedOut", message: expect.stringContaining(text) });

test("a drain without a deadline never deletes or abandons a pod", async () => {
  const { step, events } = await drainingNode([pod("a")], { reply: UNAVAILABLE });
  await step();
  const { drain, deleted } = await step(DAY);
  expect([drain?.drained, deleted, events]).toEqual([undefined, [], []]);
});

describe("a drain that abandons its pods", () => {
  const afterTimeout = "abandon-pods";

  test.each<[string, Reply]>([
    ["fail", UNAVAILABLE],
    ["get no answer", "reset"],
  ])("ends at its deadline although evictions %s", async (_, reply) => {
    const { step, events } = await drainingNode([pod("a"), dns], { reply, afterTimeout });
    await step();
    expect((await step(TIMEOUT_SECONDS - 1)).drain?.drained).toBeUndefined();
    const last = await step(TIMEOUT_SECONDS);
    expect(last).toMatchObject({ drain: { drained: true }, error: undefined, evicted: ["a", "dns"], deleted: [] });
    expect(events).toMatchObject([lost("ns/a, ns/dns")]);
  });

  test.each(["/pods", "/n1"])("goes on while calls to %s fail, as it has tried no eviction", async (ending) => {
    const { step, events } = await drainingNode([pod("a")], { intercept: failing(ending), afterTimeout });
    await step();
    const { drain } = await step(DAY);
    expect([drain?.drained, drain?.blockedBy, events]).toEqual([undefined, expect.stringContaining("failing"), []]);
  });

  test("retries failing evictions for 30 s if its deadline is its start", async () => {
    const { step } = await drainingNode([pod("a")], { reply: UNAVAILABLE, afterTimeout, deadlineSeconds: 0 });
    await step();
    expect((await step(29)).drain?.drained).toBeUndefined();
    expect((await step(30)).drain?.drained).toBe(true);
  });
});

describe("a drain that deletes its pods", () => {
  const afterTimeout = "delete-pods";

  test.each<[string, Reply]>([
    ["fails", UNAVAILABLE],
    ["gets no answer", "reset"],
    ["is throttled", [429, "Too many"]],
  ])("deletes a pod whose eviction %s, but only from its deadline on", async (_, reply) => {
    const { step, events } = await drainingNode([pod("a")], { reply, afterTimeout });
    await step();
    expect((await step(TIMEOUT_SECONDS - 1)).deleted).toEqual([]);
    expect((await step(TIMEOUT_SECONDS)).deleted).toEqual([{ preconditions: { uid: "uid-a" } }]);
    expect(events).toMatchObject([{ reason: "DrainForced" }]);
  });

  test.each([
    ["running", {}],
    ["stopping with a day of grace", stopping(0, DAY)],
  ])("keeps trying to delete a pod that is %s, and never abandons it", async (_, metadata) => {
    const options = { reply: byBudget(), intercept: failing("/pods/a"), afterTimeout } as const;
    const { step } = await drainingNode([pod("a", metadata)], options);
    await step();
    const { drain, error } = await step(DAY / 2);
    expect([drain?.drained, error?.message]).toEqual([undefined, "etcd is down"]);
  });

  test("abandons no pod that it cannot see", async () => {
    const { step } = await drainingNode([pod("a")], { intercept: failing("/pods"), afterTimeout });
    await step();
    const { drain } = await step(DAY);
    expect([drain?.drained, drain?.blockedBy]).toEqual([undefined, expect.stringContaining("failing")]);
  });
});
