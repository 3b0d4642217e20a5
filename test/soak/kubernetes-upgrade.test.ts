import { readFileSync } from "node:fs";
import { DescribeLaunchTemplateVersionsCommand } from "@aws-sdk/client-ec2";
import { expect, test } from "@jest/globals";
import { projectPath } from "../../sandbox/checkout";
import type { Call } from "../support/controls";
import { eventually, fixtures, type Group, isConditionTrue, isWrite, ONE_ZONE, useSandbox } from "../support/harness";

// The cluster's version is read again every 20 poll intervals.
const { cluster, groups, aws, controls, workloads, operator, cli } = useSandbox({
  operator: false,
  flags: ["--enable-leader-election", "--poll-interval", "250ms"],
});

const OLD_IMAGE = fixtures.newerImage;
const NEW_IMAGE = "ami-0000000000135a002";
const SOAK_MS = 4_000;
const CAP = 2;
const NODES = 2;
const STAGES = [
  { tier: "canary", names: ["canary"] },
  { tier: "general", names: ["web", "api", "batch", "search"] },
  { tier: undefined, names: ["db", "queue", "cache"] },
];
const NAMES = STAGES.flatMap(({ names }) => names);
const POLICY_PATH = "/apis/instancemgr.keikoproj.io/v1alpha1/instancegrouppolicies/upgrades";

const runbook = readFileSync(projectPath("docs/kubernetes-upgrades.md"), "utf8");
const policy = /```yaml\n([^]*?)```/.exec(runbook)![1]!.replaceAll(/soak: \w+/g, `soak: ${SOAK_MS / 1000}s`);
const [freeze, liftFreeze] = [...runbook.matchAll(/-p '(.*)'/g)].map(([, patch]) => patch!);

const patchPolicy = (patch: string) => cluster.kubectl("patch", "igp", "upgrades", "--type=merge", "-p", patch);
const allGroups = () => Promise.all(NAMES.map((name) => groups.get(name)));

async function createGroup(name: string, tier: string | undefined) {
  const configuration = { ...ONE_ZONE, image: "latest" };
  await groups.create(name, { minSize: NODES, configuration, labels: tier ? { tier } : {} });
  await workloads.deploy(name);
}

function untilUpToDate() {
  return eventually(async () => {
    expect(await cluster.read(POLICY_PATH)).toMatchObject({ status: { groups: { total: 8, upToDate: 8 } } });
  });
}

/** When, by AWS's records, the group got the new image, added its first surge and terminated its last old node. */
async function timesOf(group: Group, oldIds: string[], calls: Call[]) {
  const { name } = group.metadata;
  const input = { LaunchTemplateName: group.status.activeLaunchTemplateName };
  const { LaunchTemplateVersions = [] } = await aws.ec2.send(new DescribeLaunchTemplateVersionsCommand(input));
  const withNewImage = LaunchTemplateVersions.filter((version) => version.LaunchTemplateData?.ImageId === NEW_IMAGE);
  const surge = calls.find(
    ({ action, subject }) => action === "SetDesiredCapacity" && subject === group.status.activeScalingGroupName,
  );
  const terminations = calls.filter(
    ({ action, subject = "", outcome }) =>
      action === "TerminateInstanceInAutoScalingGroup" && outcome === "ok" && oldIds.includes(subject),
  );
  expect([name, withNewImage.length, terminations.length]).toEqual([name, 1, NODES]);
  return { name, imageAt: withNewImage[0]!.CreateTime!.getTime(), from: surge!.at, until: terminations.at(-1)!.at };
}

async function resourceVersions() {
  const objects = [...(await allGroups()), (await cluster.read<Pick<Group, "metadata">>(POLICY_PATH))!];
  return Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.resourceVersion]));
}

test("the runbook takes eight groups in three stages to the next minor version, through a change of leader", async () => {
  const leader = await operator.start();
  await cluster.apply(policy);
  await Promise.all(STAGES.flatMap(({ tier, names }) => names.map((name) => createGroup(name, tier))));
  const standby = await operator.start([], { waitFor: "/healthz" });
  await untilUpToDate();
  const oldIds = await Promise.all((await allGroups()).map((group) => aws.instanceIds(group)));
  const beforeUpgrade = await controls.lastCallSeq();

  await patchPolicy(freeze!);
  await cluster.untilPolicyObserved("upgrades");
  await controls.cluster({ version: "1.35" });
  await eventually(async () => {
    const reasons = (await allGroups()).map((group) => isConditionTrue(group, "Ready") && group.status.waiting?.reason);
    expect(reasons).toEqual(NAMES.map((name) => (name === "canary" ? "Freeze" : "Stage")));
  });
  await controls.waitForPolls(4);
  const liftedAt = Date.now();
  await patchPolicy(liftFreeze!);

  // The leader dies while the second stage has a rollout under way, and a queue.
  await eventually(async () => {
    const general = await Promise.all(STAGES[1]!.names.map((name) => groups.get(name)));
    expect(general.some(({ status }) => status.rollout?.surge)).toBe(true);
    expect(general.some(({ status }) => status.waiting?.reason === "MaxConcurrentGroups")).toBe(true);
  });
  expect(standby.log()).not.toContain('"Leading"');
  await leader.kill();
  for (const name of NAMES) {
    await groups.waitFor(name, ({ status }) => status.history?.at(-1)?.outcome === "Completed");
  }
  await untilUpToDate();

  const upgraded = await allGroups();
  const calls = await controls.calls(beforeUpgrade);
  const rollouts = await Promise.all(upgraded.map((group, index) => timesOf(group, oldIds[index]!, calls)));
  expect(rollouts.filter(({ from }) => from < liftedAt)).toEqual([]);
  const byStage = STAGES.map(({ names }) => rollouts.filter(({ name }) => names.includes(name)));
  for (const [index, later] of byStage.slice(1).entries()) {
    const soakEnd = Math.max(...byStage[index]!.map(({ until }) => until)) + SOAK_MS;
    expect(later.filter(({ imageAt }) => imageAt < soakEnd)).toEqual([]);
  }
  const underWayAt = (time: number) => rollouts.filter(({ from, until }) => from <= time && time <= until).length;
  expect(Math.max(...rollouts.map(({ from }) => underWayAt(from)))).toBe(CAP);

  expect(await controls.report()).toMatchObject({ undrained: [], terminatedTwice: [], launched: 2 * 8 * NODES });
  for (const group of upgraded) {
    const { name } = group.metadata;
    expect(await aws.instances(group)).toMatchObject([{ ImageId: NEW_IMAGE }, { ImageId: NEW_IMAGE }]);
    expect(group.status.history).toMatchObject([{ fromImage: OLD_IMAGE, toImage: NEW_IMAGE, outcome: "Completed" }]);
    expect(await groups.warningReasons(name)).toEqual([]);
    await eventually(async () => expect(await workloads.ready(name)).toHaveLength(2));
  }
  expect((await cli(["history", "db"])).stdout).toContain(`image: ${OLD_IMAGE}`);

  // A rollout's last act is to remove its record, once no stale read can arrive any more.
  for (const name of NAMES) {
    await groups.waitFor(name, async (group) => {
      const tags = (await aws.scalingGroup(group))?.Tags ?? [];
      return !tags.some(({ Key, Value }) => Key?.endsWith("/OperatorState") && Value?.includes("surge"));
    });
  }
  await controls.waitForPolls(4);
  const [atRest, versionsAtRest] = [await controls.lastCallSeq(), await resourceVersions()];
  // This spans a new read of the parameters and of the cluster's version.
  await controls.waitForPolls(25);
  expect((await controls.calls(atRest)).filter(isWrite)).toEqual([]);
  expect(await resourceVersions()).toEqual(versionsAtRest);
}, 600_000);
