import { expect, test } from "@jest/globals";
import type { GroupInstance } from "../../../src/group/instances";
import { staleAccessEntryStall } from "../../../src/provisioners/roles/stale-access-entry";
import { systemClock } from "../../../src/runtime/clock";

const now = 10_000_000;
const roleArn = "arn:aws:iam::123456789012:role/teams/nodes";
const reported = [{ type: "Stalled", status: "True" as const, reason: "StaleAccessEntry", message: "Reported." }];

/** By default an instance has not joined for 5 minutes, and the role is newer than its access entry. */
async function check({
  ready = false,
  ageMs = 300_000,
  entryAt = 1_000,
  fails = false,
  conditions = [] as typeof reported,
}) {
  let reads = 0;
  function read<Result>(result: Result) {
    reads += 1;
    return fails ? Promise.reject(new Error("Rate exceeded")) : Promise.resolve(result);
  }
  const context = {
    accessEntries: { describe: () => read({ type: "EC2_LINUX", createdAt: entryAt }) },
    catalog: { role: () => read({ arn: roleArn, createdAt: 2_000 }) },
    clock: { ...systemClock, now: () => now },
    signal: new AbortController().signal,
    recordEvent: () => {},
  };
  const instances = [{ phase: "in-service", ready, details: { launchedAt: now - ageMs } }] as GroupInstance[];
  const group = { clusterName: "prod", roleArn, nodeReadyTimeoutMs: 900_000, instances, status: { conditions } };
  return [(await staleAccessEntryStall(context, group))?.reason, reads];
}

test.each([
  ["a group at rest costs no call", { ready: true }, undefined, 0],
  ["an instance that is still booting costs no call", { ageMs: 60_000 }, undefined, 0],
  ["an entry that is older than its role stalls the group", {}, "StaleAccessEntry", 2],
  ["an entry that is newer than its role starts no stall", { entryAt: 3_000 }, undefined, 2],
  ["the stall outlasts the late instance", { ready: true, conditions: reported }, "StaleAccessEntry", 2],
  ["a new entry clears the stall", { entryAt: 3_000, conditions: reported }, undefined, 2],
  ["a failed read keeps the stall", { fails: true, conditions: reported }, "StaleAccessEntry", 2],
  ["a failed read starts no stall", { fails: true }, undefined, 2],
])("%s", async (_, changes, reason, reads) => {
  expect(await check(changes)).toEqual([reason, reads]);
});
