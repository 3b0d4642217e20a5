import { DeleteStackCommand } from "@aws-sdk/client-cloudformation";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { projectPath } from "../../sandbox/checkout";
import { ApiProxy } from "../support/api-proxy";
import { conditionOf, eventually, fixtures, type Group, isWrite, useSandbox } from "../support/harness";
import { groupManifest } from "../support/manifests";

// Each test here breaks something for the whole operator, so they run one after the other.

const { sandbox, groups, aws, controls, cluster, workloads, operator } = useSandbox({ operator: false });
const proxy = new ApiProxy(sandbox);
const startOperator = () => operator.start([], { env: proxy.env });
const CRD = "instancegroups.instancemgr.keikoproj.io";
const STATUS_SCHEMA = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties";

beforeAll(async () => {
  await proxy.start();
  await startOperator();
});
afterAll(() => proxy.stop());

const writesSince = async (since: number) => (await controls.calls(since)).filter(isWrite).map(({ action }) => action);
const untilNodes = (name: string, count: number) =>
  eventually(async () => expect(await cluster.nodes(name)).toHaveLength(count));
const statesOf = async (group: Group) => (await aws.scalingGroup(group))?.Instances?.map((one) => one.LifecycleState);

test("a failing Node watch is reported, and no instance is judged until it recovers", async () => {
  const spec = { strategy: { rollingUpdate: { nodeReadyTimeout: "3s" } } };
  const group = await groups.create("blind", { annotations: { "lock-upgrades": "true" } });
  proxy.setWatch("nodes", "failing");
  await aws.setDesiredCapacity(group, 3);
  await untilNodes("blind", 3);
  const instanceIds = await aws.instanceIds(group);
  await groups.patch("blind", { spec: { ...spec, "eks-cf": { configuration: { image: fixtures.newerImage } } } });

  expect(await groups.stalled("blind")).toMatchObject({
    reason: "StaleData",
    message: expect.stringMatching(/watch Nodes since \d{4}-.*Nodes are unavailable/),
  });
  expect((await operator.metrics())['ig_operator_data_stale_seconds{source="nodes"}']).toBeGreaterThan(0);
  await groups.waitFor("blind", ({ status }) => status.latestTemplateVersion === "2");
  await controls.waitForPolls(5);
  expect(await aws.instanceIds(group)).toEqual(instanceIds);

  proxy.setWatch("nodes", "working");
  const { status } = await groups.waitFor("blind", ({ status }) => status.currentState === "Locked");
  expect([status.nodes?.ready, status.rejection, await aws.instanceIds(group)]).toEqual([3, undefined, instanceIds]);
});

test("a Node that a silent watch has missed is drained before its hook is completed", async () => {
  const group = await groups.create("unheard", { minSize: 0 });
  proxy.setWatch("nodes", "silent");
  await aws.setDesiredCapacity(group, 1);
  await workloads.deploy("unheard", { replicas: 1, budget: false });
  await aws.setDesiredCapacity(group, 0);
  await groups.waitFor("unheard", (now) => conditionOf(now, "Ready")?.message?.includes("has not delivered yet"));
  expect(await statesOf(group)).toEqual(["Terminating:Wait"]);

  proxy.setWatch("nodes", "working");
  await eventually(async () => expect(await statesOf(group)).toEqual([]));
  expect(await controls.undrained(group)).toEqual([]);
});

test("a failed stack is not deleted under a Node that a silent watch has missed", async () => {
  const group = await groups.create("hidden", { minSize: 0 });
  proxy.setWatch("nodes", "silent");
  await aws.setDesiredCapacity(group, 1);
  await untilNodes("hidden", 1);
  await controls.addFault({ kind: "resource", match: "-hidden-", on: "delete", resource: "ScalingGroup", times: 1 });
  await aws.cloudFormation.send(new DeleteStackCommand({ StackName: group.status.stackName }));
  await eventually(async () => expect((await aws.stack(group))?.StackStatus).toBe("DELETE_FAILED"));
  // A stack at rest is seldom read, so an edit makes the operator look.
  await groups.patch("hidden", { spec: { "eks-cf": { maxSize: 5 } } });
  await groups.waitFor("hidden", (now) => conditionOf(now, "Ready")?.message?.includes("has not delivered yet"));

  proxy.setWatch("nodes", "working");
  await groups.waitFor("hidden", (now) => conditionOf(now, "Stalled")?.message?.includes("it has live nodes"));
  expect(await statesOf(group)).toEqual(["InService"]);
});

test("a policy applies to a group whose namespace the watch has not delivered yet", async () => {
  proxy.setWatch("namespaces", "silent");
  const policy = {
    apiVersion: "instancemgr.keikoproj.io/v1alpha1",
    kind: "InstanceGroupPolicy",
    metadata: { name: "late" },
    spec: { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "late" } }, limits: { maxSize: 1 } },
  };
  await cluster.apply(policy);
  await eventually(() => expect(proxy.openWatches("namespaces")).toBe(1));
  await cluster.createNamespace("late");
  await groups.apply("late/web", { minSize: 0, maxSize: 2 });
  expect((await groups.stalled("late/web")).reason).toBe("PolicyViolation");

  proxy.setWatch("namespaces", "working");
  await groups.delete("late/web");
  await groups.gone("late/web");
  await cluster.kubectl("delete", "igp", "late");
});

test("a deleted group keeps its stack while its scaling group cannot be read, and then drains a node that it gained", async () => {
  const annotations = { "cluster-autoscaler-enabled": "true" };
  const group = await groups.create("grown", { minSize: 1, maxSize: 2, annotations });
  await workloads.deploy("grown", { replicas: 1, budget: { maxUnavailable: 0 } });
  await groups.delete("grown");
  await groups.waitFor("grown", ({ status }) => status.drains?.[0]?.blockedBy);
  const fault = await controls.addFault({ kind: "access-denied", action: "DescribeAutoScalingGroups" });
  await aws.setDesiredCapacity(group, 2);
  await untilNodes("grown", 2);
  await groups.waitFor("grown", (one) => conditionOf(one, "Stalled")?.reason === "StaleData");
  const since = await controls.lastCallSeq();
  await workloads.removeBudget("grown");
  await groups.waitFor("grown", ({ status }) => status.drains?.[0]?.drained);
  expect(await writesSince(since)).not.toContain("DeleteStack");

  await fault.remove();
  await groups.gone("grown");
  expect(await controls.undrained(group)).toEqual([]);
});

test("expired credentials show in the status of a group at rest, with the age of its data", async () => {
  await groups.create("expired");
  const fault = await controls.addFault({ kind: "expired-token" });
  expect(await groups.stalled("expired")).toMatchObject({
    reason: "StaleData",
    message: expect.stringMatching(/from AWS since \d{4}-.*expired/i),
  });
  await fault.remove();
  await groups.ready("expired");
});

test("an operator that starts with expired credentials says so, and changes nothing", async () => {
  await operator.stop();
  const fault = await controls.addFault({ kind: "expired-token" });
  await operator.start([], { env: proxy.env, waitFor: "/healthz" });
  expect((await groups.stalled("expired")).message).toMatch(/from AWS since \d{4}-.*expired/i);
  const since = await controls.lastCallSeq();
  await fault.remove();
  await groups.ready("expired");
  expect(await writesSince(since)).toEqual([]);
});

test("with a CRD that cannot hold a rollout, none starts until the CRD is updated", async () => {
  const group = await groups.create("old-crd");
  const patch = JSON.stringify([{ op: "remove", path: `${STATUS_SCHEMA}/rollout` }]);
  await cluster.kubectl("patch", "crd", CRD, "--type=json", "-p", patch);
  await eventually(async () => {
    const rollout = { finished: true, base: 1, surge: 0, headroom: 0, earlier: [], changedAt: "", departures: [] };
    expect(await groups.patchStatus("old-crd", { rollout })).not.toHaveProperty("status.rollout");
  });
  const since = await controls.lastCallSeq();
  await groups.configure("old-crd", { image: fixtures.newerImage });
  expect(await groups.stalled("old-crd")).toMatchObject({
    reason: "CrdOutdated",
    message: expect.stringContaining("status.rollout"),
  });
  await controls.waitForPolls(2);
  expect(await writesSince(since)).toEqual([]);

  await cluster.kubectl("apply", "--server-side", "--force-conflicts", "-k", projectPath("config/crd"));
  await groups.ready("old-crd");
  expect(await aws.imageIds(group)).toEqual([fixtures.newerImage]);
});

test("with a CRD that cannot hold a canary's soak, the soak still ends, and a warning names the field", async () => {
  await groups.create("old-soak", { spec: { strategy: { rollingUpdate: { canarySoak: "1s" } } } });
  const patch = JSON.stringify([{ op: "remove", path: `${STATUS_SCHEMA}/rolloutHealth` }]);
  await cluster.kubectl("patch", "crd", CRD, "--type=json", "-p", patch);
  await eventually(async () => {
    const rolloutHealth = { change: "", oldInstances: [], newNodes: [], recordedDrains: [], workloads: [] };
    expect(await groups.patchStatus("old-soak", { rolloutHealth })).not.toHaveProperty("status.rolloutHealth");
  });
  await groups.configure("old-soak", { image: fixtures.newerImage });
  expect((await groups.ready("old-soak")).status.lastGood).toContain(fixtures.newerImage);
  await groups.warned("old-soak", "StatusFieldDropped");
  await cluster.kubectl("apply", "--server-side", "--force-conflicts", "-k", projectPath("config/crd"));
});

test("the operator of another cluster touches nothing, whether or not the group comes with its status", async () => {
  const withStatus = await groups.create("blue", { minSize: 2 });
  const withoutStatus = await groups.create("green", { minSize: 2 });
  await operator.stop();
  // From now on, the API server is that of a second cluster to which the manifests were applied.
  await controls.cluster({ name: fixtures.cluster, elsewhere: true });
  await groups.restore("green");
  for (const name of ["blue", "green"]) await groups.configure(name, { image: fixtures.newerImage });
  const since = await controls.lastCallSeq();
  await startOperator();

  const plan = await operator.cli(["plan", "-f", "-"], { input: JSON.stringify(groupManifest("blue")) });
  expect([plan.code, plan.stdout]).toEqual([1, expect.stringContaining("this is another cluster")]);
  for (const name of ["blue", "green"]) {
    expect((await groups.stalled(name)).reason).toBe("ForeignCluster");
    await groups.delete(name);
    await groups.gone(name);
  }
  expect(await writesSince(since)).toEqual([]);
  for (const group of [withStatus, withoutStatus]) expect(await statesOf(group)).toEqual(["InService", "InService"]);
});
