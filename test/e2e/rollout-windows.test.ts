import { expect, test } from "@jest/globals";
import { conditionOf, eventually, fixtures, groupManifest, ONE_ZONE, useSandbox } from "../support/harness";

const { cluster, groups, aws, advice, workloads, operator, cli } = useSandbox();

const FOR_EVER = [{ from: "2020-01-01T00:00:00Z", until: "2100-01-01T00:00:00Z", reason: "Holidays" }];
const configuration = ONE_ZONE;
const untilWaiting = (key: string, reason: string) =>
  groups.waitFor(key, (group) => group.status.waiting?.reason === reason && group.status.currentState === "Ready");
const untilUpdated = (key: string) =>
  groups.waitFor(key, async (group) => {
    const images = await aws.imageIds(group);
    return images.every((image) => image === fixtures.newerImage) && !group.status.concurrency && !group.status.waiting;
  });

/** Each test has a namespace, and a policy of the same name for it. */
function setRollouts(name: string, rollouts: object) {
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": name } };
  const kind = { apiVersion: "instancemgr.keikoproj.io/v1alpha1", kind: "InstanceGroupPolicy" };
  return cluster.apply({ ...kind, metadata: { name }, spec: { namespaceSelector, rollouts } });
}

async function createNamespace(name: string, rollouts: object) {
  await cluster.createNamespace(name);
  await setRollouts(name, rollouts);
}

test.concurrent("advice reaches the stack in a freeze, and the group wakes when the freeze ends", async () => {
  await createNamespace("frozen", { freezes: FOR_EVER });
  const created = await groups.create("frozen/advised", { configuration });
  const old = await aws.instanceIds(created);
  await advice.spot(created, "0.05");
  await groups.waitFor("frozen/advised", ({ status }) => status.lifecycle === "spot" && status.spotPrice === "0.05");
  const waiting = await untilWaiting("frozen/advised", "Freeze");
  expect(waiting.status.waiting).toMatchObject({ policy: "frozen", until: "2100-01-01T00:00:00Z" });
  const conditions = ["Ready", "Reconciling", "Stalled"].map((type) => conditionOf(waiting, type)?.status);
  expect([conditions, await aws.instanceIds(created)]).toEqual([["True", "False", "False"], old]);
  await eventually(async () => {
    expect(await operator.metrics()).toMatchObject({ 'ig_operator_waiting_groups{reason="Freeze"}': 1 });
    const event = { reason: "Waiting", message: expect.stringContaining("Holidays") };
    expect(await groups.events("frozen/advised")).toContainEqual(expect.objectContaining(event));
  });

  await setRollouts("frozen", { freezes: [{ ...FOR_EVER[0], until: new Date(Date.now() + 5_000).toISOString() }] });
  await groups.waitFor("frozen/advised", ({ status }) => status.nodes?.onDemand === 0 && !status.waiting);
});

test.concurrent("a closed window and an invalid policy hold a change, as plan says", async () => {
  const windows = [{ schedule: "0 0 29 2 *", duration: "1m", timeZone: "Europe/Berlin" }];
  await createNamespace("closed", { windows });
  const created = await groups.create("closed/nightly", { configuration });
  const changed = { configuration: { ...configuration, image: fixtures.newerImage } };
  const planned = await cli(["plan", "-f", "-"], { input: JSON.stringify(groupManifest("closed/nightly", changed)) });
  expect(planned.stdout).toMatch(/replaces 1 node .*after waiting for a policy \(Window\)[^]*-02-28T23:00:00Z/);
  await groups.apply("closed/nightly", changed);
  await untilWaiting("closed/nightly", "Window");

  await setRollouts("closed", { windows: [{ schedule: "* * * * *", duration: "1h", timeZone: "Europe/Atlantis" }] });
  await untilWaiting("closed/nightly", "PolicyUnusable");
  expect(await aws.imageIds(created)).toEqual([fixtures.image]);
  await setRollouts("closed", { windows: [{ schedule: "* * * * *", duration: "1h" }] });
  await untilUpdated("closed/nightly");
});

test.concurrent("a stalled group gives up its place, and its drain finishes later", async () => {
  await createNamespace("stalled", { maxConcurrentGroups: 1 });
  const spec = { strategy: { rollingUpdate: { drainTimeout: "2s" } } };
  await Promise.all(["blocked", "next"].map((name) => groups.create(`stalled/${name}`, { configuration, spec })));
  await workloads.deploy("stalled/blocked", { replicas: 1, budget: { maxUnavailable: 0 } });
  await groups.configure("stalled/blocked", { image: fixtures.newerImage });
  expect(await groups.stalled("stalled/blocked")).toMatchObject({ reason: "DrainBlocked" });
  await groups.configure("stalled/next", { image: fixtures.newerImage });
  await untilUpdated("stalled/next");

  await setRollouts("stalled", { freezes: FOR_EVER.map((freeze) => ({ ...freeze, reason: "Incident" })) });
  await cluster.untilPolicyObserved("stalled");
  await cluster.kubectl("delete", "pdb", "--all", "-n", "stalled");
  await untilUpdated("stalled/blocked");
});

test.concurrent("plan says what maxNodeAge changes, and the API server refuses less than a minute", async () => {
  await groups.create("aging", { configuration });
  await expect(groups.patch("aging", { spec: { maxNodeAge: "59s" } })).rejects.toThrow("must be at least 1m");
  const manifest = groupManifest("aging", { configuration, spec: { maxNodeAge: "30d" } });
  expect((await cli(["plan", "-f", "-"], { input: JSON.stringify(manifest) })).stdout).toContain("maxNodeAge in place");
  for (const maxNodeAge of ["30d", "PT2H", "1h30m", "90m"]) await groups.patch("aging", { spec: { maxNodeAge } });
  await groups.ready("aging");
});

test("the cap and the order of the queue survive a restart", async () => {
  await createNamespace("capped", { maxConcurrentGroups: 1 });
  const keys = ["capped/c", "capped/b", "capped/a"];
  await Promise.all(keys.map((key) => groups.create(key, { configuration })));
  await workloads.deploy(keys[0], { replicas: 1, budget: { maxUnavailable: 0 } });
  for (const key of keys) {
    await groups.configure(key, { image: fixtures.newerImage });
    await groups.waitFor(key, ({ status }) => status.concurrency);
  }
  await groups.waitFor(keys[0], ({ status }) => status.drains?.[0]?.blockedBy);
  await untilWaiting(keys[2], "MaxConcurrentGroups");
  await operator.restart();
  await cluster.kubectl("delete", "pdb", "--all", "-n", "capped");
  await Promise.all(keys.map(untilUpdated));

  await eventually(() => {
    const steps = operator
      .logEntries()
      .filter(({ group, reason }) => keys.includes(String(group)) && /^Rollout(Started|Ended)$/.test(String(reason)));
    expect(steps.map(({ group }) => group)).toEqual(keys.flatMap((key) => [key, key]));
  });
});
