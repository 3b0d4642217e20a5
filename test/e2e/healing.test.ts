import {
  TerminateInstanceInAutoScalingGroupCommand,
  UpdateAutoScalingGroupCommand,
  type UpdateAutoScalingGroupCommandInput,
} from "@aws-sdk/client-auto-scaling";
import { DeleteStackCommand } from "@aws-sdk/client-cloudformation";
import { CreateLaunchTemplateVersionCommand } from "@aws-sdk/client-ec2";
import { DeleteAccessEntryCommand } from "@aws-sdk/client-eks";
import { afterEach, describe, expect, test } from "@jest/globals";
import { DEFAULT_BEHAVIOUR } from "../../sandbox/aws/behaviour";
import { DEFAULT_TIMING } from "../../sandbox/aws/timing";
import { stackNameOf } from "../../src/provisioners/names";
import {
  conditionOf,
  eventually,
  fixtures,
  type Group,
  isConditionTrue,
  ONE_ZONE,
  useSandbox,
} from "../support/harness";

const { cluster, groups, aws, controls, advice, workloads } = useSandbox({ flags: ["--stack-retry-after", "3s"] });

const failResource = (name: string, on: string, resource: string, message: string, times?: number) =>
  controls.addFault({ kind: "resource", match: `-${name}-`, on, resource, message, times });

const stalledWithMessage = (name: string, text: string) =>
  groups.waitFor(
    name,
    (group) => isConditionTrue(group, "Stalled") && conditionOf(group, "Stalled")?.message?.includes(text),
  );

async function callsTo(action: string, name: string) {
  return (await controls.calls()).filter((call) => call.action === action && call.subject?.includes(`-${name}-`));
}

function changeManually({ status }: Group, edit: Partial<UpdateAutoScalingGroupCommandInput>) {
  const AutoScalingGroupName = status.activeScalingGroupName;
  return aws.autoScaling.send(new UpdateAutoScalingGroupCommand({ AutoScalingGroupName, ...edit }));
}

test.concurrent(
  "a failed create shows its resource's message, and is cleaned up and retried after a wait",
  async () => {
    const fault = await failResource("failed-create", "create", "LaunchTemplate", "Too many launch templates");
    await groups.apply("failed-create");
    const { status } = await stalledWithMessage(
      "failed-create",
      "LaunchTemplate (AWS::EC2::LaunchTemplate): Too many launch",
    );
    await fault.remove();
    await groups.ready("failed-create");
    const { failures, retryAt } = status.stackAttempt!;
    const retry = (await callsTo("CreateStack", "failed-create"))[failures];
    expect(retry?.at).toBeGreaterThanOrEqual(Date.parse(retryAt!));
  },
);

test.concurrent("a create that names an unknown policy heals when the spec does", async () => {
  await groups.apply("misnamed", {
    configuration: { managedPolicies: ["arn:aws:iam::123456789012:policy/sandbox-misspelt"] },
  });
  await stalledWithMessage("misnamed", "sandbox-misspelt");
  await groups.configure("misnamed", { managedPolicies: null });
  expect((await groups.ready("misnamed")).status.stackAttempt).toBeUndefined();
});

test.concurrent("a failed rollback is continued, and the nodes stay", async () => {
  const created = await groups.create("wedged");
  const instances = await aws.instanceIds(created);
  const update = await failResource("wedged", "update", "ScalingGroup", "No quota");
  await failResource("wedged", "rollback", "ScalingGroup", "No way back", 1);
  await groups.apply("wedged", { maxSize: 6 });
  await eventually(async () => {
    const messages = (await groups.events("wedged")).map(({ message }) => message);
    expect(messages).toContainEqual(expect.stringMatching(/No quota\. The rollback then failed .*No way back/));
  });
  await update.remove();
  expect((await groups.ready("wedged")).status.currentMax).toBe(6);
  expect(await aws.instanceIds(created)).toEqual(instances);
  expect(await callsTo("DeleteStack", "wedged")).toEqual([]);
});

test.concurrent("a deletion drains first, names what blocks it, and the finalizer goes last", async () => {
  const created = await groups.create("stuck");
  await workloads.deploy("stuck", { replicas: 1, budget: false });
  const fault = await failResource("stuck", "delete", "NodeRole", "Must detach all policies first");
  await groups.delete("stuck");
  const stuck = await stalledWithMessage("stuck", "NodeRole (AWS::IAM::Role): Must detach all policies first");
  expect([stuck.status.currentState, conditionOf(stuck, "Stalled")?.reason]).toEqual(["Deleting", "StackDeleteFailed"]);
  await fault.remove();
  await groups.gone("stuck");
  expect(await aws.stack(created)).toBeUndefined();
  expect(await controls.undrained(created)).toEqual([]);
});

test.concurrent("a pod that reaches a drained node is evicted before the deletion is tried again", async () => {
  const created = await groups.create("late-pod");
  const [node] = await cluster.nodes("late-pod");
  const fault = await failResource("late-pod", "delete", "ScalingGroup", "Internal Failure");
  await groups.delete("late-pod");
  await stalledWithMessage("late-pod", "Internal Failure");

  const pods = "/api/v1/namespaces/default/pods";
  const spec = { nodeName: node?.metadata?.name, containers: [{ name: "app", image: "app" }] };
  await cluster.send("POST", pods, { metadata: { name: "late-pod" }, spec });
  await eventually(async () => expect(await cluster.read(`${pods}/late-pod`)).toBeUndefined());
  await fault.remove();
  await groups.gone("late-pod");
  expect(await controls.undrained(created)).toEqual([]);
});

test.concurrent("a deletion does not wait for a create that waits for capacity", async () => {
  const scalingGroup = stackNameOf({ clusterName: fixtures.cluster, namespace: "default", name: "hasty" });
  await controls.spot({ available: false, scalingGroup });
  await groups.apply("hasty", { configuration: { mixedInstancesPolicy: { spotRatio: 100 } } });
  await groups.waitFor("hasty", ({ status }) => status.nodes?.desired === 1);
  await groups.delete("hasty");
  await groups.gone("hasty");
  expect(await aws.stack(scalingGroup)).toBeUndefined();
});

test.concurrent("a stack that someone else deletes is created again", async () => {
  const created = await groups.create("vanished");
  const { StackId } = (await aws.stack(created))!;
  await aws.cloudFormation.send(new DeleteStackCommand({ StackName: StackId }));
  await eventually(async () => expect((await aws.stack(created))?.StackId ?? StackId).not.toBe(StackId));
  await eventually(async () => expect(await aws.instances(await groups.ready("vanished"))).toHaveLength(1));
});

test.concurrent("a stack that can only be deleted is left while it has live nodes", async () => {
  const created = await groups.create("occupied");
  await failResource("occupied", "delete", "ScalingGroup", "Denied");
  await aws.cloudFormation.send(new DeleteStackCommand({ StackName: created.status.stackName }));
  await eventually(async () => expect((await aws.stack(created))?.StackStatus).toBe("DELETE_FAILED"));
  await groups.apply("occupied", { maxSize: 5 });
  await stalledWithMessage("occupied", "it has live nodes");
  expect(await callsTo("DeleteStack", "occupied")).toEqual([]);
});

test.concurrent(
  "manual changes to sizes and the mixed policy are reported and reverted, except desired capacity",
  async () => {
    const mixedInstancesPolicy = { instanceTypes: [{ type: "m5a.large" }] };
    const created = await groups.create("drifted", { configuration: { mixedInstancesPolicy } });
    const { MixedInstancesPolicy } = (await aws.scalingGroup(created))!;
    const InstancesDistribution = { SpotAllocationStrategy: "price-capacity-optimized", SpotMaxPrice: "0.5" };
    await changeManually(created, {
      MinSize: 0,
      MaxSize: 9,
      DesiredCapacity: 2,
      MixedInstancesPolicy: { InstancesDistribution },
    });
    await groups.warned("drifted", "DriftRepaired");
    const repaired = await aws.scalingGroup(created);
    expect(repaired).toMatchObject({ MinSize: 1, MaxSize: 4, DesiredCapacity: 2 });
    expect(repaired?.MixedInstancesPolicy).toEqual(MixedInstancesPolicy);
  },
);

test.concurrent("a launch template version created manually is dropped, and no later update picks it up", async () => {
  const created = await groups.create("forked");
  const instances = await aws.instanceIds(created);
  const LaunchTemplateName = created.status.activeLaunchTemplateName;
  const fork = { LaunchTemplateName, SourceVersion: "1", LaunchTemplateData: { ImageId: fixtures.newerImage } };
  await aws.ec2.send(new CreateLaunchTemplateVersionCommand(fork));
  await changeManually(created, { LaunchTemplate: { LaunchTemplateName, Version: "$Latest" } });
  await eventually(async () => expect((await aws.scalingGroup(created))?.LaunchTemplate?.Version).toBe("1"));

  await groups.apply("forked", { minSize: 2 });
  await groups.ready("forked");
  expect(await aws.instances(created)).toMatchObject([{ ImageId: fixtures.image }, { ImageId: fixtures.image }]);
  expect(await aws.instanceIds(created)).toEqual(expect.arrayContaining(instances));
});

test.concurrent("Retain leaves the stack, and a new group adopts it with its nodes and their role", async () => {
  const retained = { spec: { deletionPolicy: "retain" } };
  const created = await groups.create("kept", retained);
  const instances = await aws.instanceIds(created);
  await groups.delete("kept");
  await groups.gone("kept");
  expect((await groups.create("kept", retained)).status.nodes).toMatchObject({ ready: 1, upToDate: 1 });
  expect([await callsTo("DeleteStack", "kept"), await callsTo("UpdateStack", "kept")]).toEqual([[], []]);

  await groups.delete("kept");
  await groups.gone("kept");
  await groups.apply("kept", { configuration: { roleName: fixtures.role }, annotations: { "lock-upgrades": "true" } });
  await groups.waitFor("kept", ({ status }) => status.currentState === "Locked");
  expect((await aws.template(created)).Resources).toHaveProperty("NodeAccess");
  expect(await aws.instanceIds(created)).toEqual(instances);
});

test.concurrent(
  "suspend stops edits, advice and repairs, but a node that AWS terminates is drained and released",
  async () => {
    const created = await groups.create("paused");
    const [InstanceId] = await aws.instanceIds(created);
    await workloads.deploy("paused", { replicas: 1, budget: false });
    await groups.apply("paused", { maxSize: 6, spec: { suspend: true } });
    await groups.waitFor("paused", (group) => conditionOf(group, "Ready")?.reason === "Suspended");
    const since = await controls.lastCallSeq();
    await advice.spot(created, "0.02");
    await changeManually(created, { MinSize: 0 });
    await aws.autoScaling.send(
      new TerminateInstanceInAutoScalingGroupCommand({ InstanceId, ShouldDecrementDesiredCapacity: true }),
    );
    await eventually(async () => expect((await aws.scalingGroup(created))?.Instances).toEqual([]));
    await controls.waitForPolls(2);
    expect(await controls.undrained(created)).toEqual([]);
    const own = (await controls.calls(since)).filter(({ subject }) => subject?.includes("-paused-"));
    expect(own.filter(({ action }) => /^(Update|Create|Set)/.test(action))).toEqual([]);

    await groups.patch("paused", { spec: { suspend: false } });
    expect((await groups.ready("paused")).status).toMatchObject({ currentMin: 1, currentMax: 6, lifecycle: "spot" });
  },
);

const scalingGroupOf = (name: string) => stackNameOf({ clusterName: fixtures.cluster, namespace: "default", name });
const sized = (minSize: number, instanceType: string) => ({
  minSize,
  maxSize: 6,
  configuration: { ...ONE_ZONE, instanceType },
});
const runOutOfR5 = (name: string) =>
  controls.onDemand({ available: false, instanceType: "r5.large", scalingGroup: scalingGroupOf(name) });

/** The group has two r5.large nodes, and its stack is waiting for three more that AWS does not have. */
async function growIntoShortage(name: string) {
  await groups.create(name, sized(2, "r5.large"));
  await runOutOfR5(name);
  await groups.apply(name, sized(5, "r5.large"));
  await groups.waitFor(name, ({ status }) => status.nodes?.desired === 5);
}

async function expectCorrectionHeals(name: string, instanceType = "m5.large") {
  await groups.apply(name, sized(2, instanceType));
  const healed = await groups.ready(name);
  expect((await aws.instances(healed)).map(({ InstanceType }) => InstanceType)).toEqual([instanceType, instanceType]);
  expect(await aws.scalingGroup(healed)).toMatchObject({ MinSize: 2, DesiredCapacity: 2, SuspendedProcesses: [] });
  expect(await controls.undrained(healed)).toEqual([]);
}

test.concurrent.each([
  ["corrected", "m5.large"],
  ["reverted", "r5.large"],
])("a %s spec cancels an update that waits for capacity", async (name, instanceType) => {
  await growIntoShortage(name);
  await expectCorrectionHeals(name, instanceType);
  expect(await callsTo("CancelUpdateStack", name)).toHaveLength(1);
});

test.concurrent("a corrected spec gets past a create that waits for capacity", async () => {
  await runOutOfR5("unborn");
  await groups.apply("unborn", sized(2, "r5.large"));
  await groups.waitFor("unborn", ({ status }) => status.nodes?.desired === 2);
  await expectCorrectionHeals("unborn");
});

test.concurrent("without the right to cancel an update, the group names that right", async () => {
  const fault = await controls.addFault({ kind: "access-denied", action: "CancelUpdateStack", match: "-no-right-" });
  await growIntoShortage("no-right");
  await groups.apply("no-right", sized(2, "m5.large"));
  const stalled = await stalledWithMessage("no-right", "cloudformation:CancelUpdateStack");
  expect(conditionOf(stalled, "Stalled")?.reason).toBe("AccessDenied");
  await fault.remove();
  await expectCorrectionHeals("no-right");
});

test.concurrent("an update that waits because the spec suspended Launch ends when the spec stops that", async () => {
  const configuration = { suspendProcesses: ["Launch"] };
  const created = await groups.create("unlaunched", { configuration });
  await eventually(async () => expect((await aws.scalingGroup(created))?.SuspendedProcesses).toHaveLength(1));
  await groups.apply("unlaunched", { minSize: 2, configuration });
  await groups.waitFor("unlaunched", ({ status }) => status.nodes?.desired === 2);
  await groups.apply("unlaunched", { minSize: 2 });
  expect(await aws.instances(await groups.ready("unlaunched"))).toHaveLength(2);
});

test.concurrent("a deletion resumes the Terminate process", async () => {
  const created = await groups.create("immortal", { configuration: { suspendProcesses: ["Terminate"] } });
  await eventually(async () => expect((await aws.scalingGroup(created))?.SuspendedProcesses).toHaveLength(1));
  await groups.delete("immortal");
  await groups.gone("immortal");
  expect(await aws.stack(created)).toBeUndefined();
  expect(await controls.undrained(created)).toEqual([]);
});

test.concurrent("a stack that fails validation gives its reason", async () => {
  await controls.addFault({ kind: "validation", match: "-invalid-", message: "The name is taken" });
  await groups.apply("invalid");
  const stalled = await stalledWithMessage("invalid", "The name is taken");
  expect(conditionOf(stalled, "Stalled")?.message).toContain("Validation failed");
  await groups.delete("invalid");
});

test.concurrent(
  "without the right to read validation errors, the stack's reason and that right are named",
  async () => {
    await groups.create("terse");
    await controls.addFault({ kind: "access-denied", action: "DescribeEvents", match: "-terse-" });
    await controls.addFault({ kind: "validation", match: "-terse-" });
    await groups.apply("terse", { maxSize: 5 });
    const stalled = await stalledWithMessage("terse", "Validation failed");
    expect(conditionOf(stalled, "Stalled")?.message).toContain("cloudformation:DescribeEvents");
    await groups.delete("terse");
  },
);

test.concurrent("removing a mixed group's price removes the cap through the stack", async () => {
  const mixedInstancesPolicy = { instanceTypes: [{ type: "m5a.large" }], spotRatio: 100 };
  await groups.create("uncapped", { configuration: { mixedInstancesPolicy, spotPrice: "0.05" } });
  await groups.apply("uncapped", { configuration: { mixedInstancesPolicy } });
  const scalingGroup = await aws.scalingGroup(await groups.ready("uncapped"));
  expect(scalingGroup?.MixedInstancesPolicy?.InstancesDistribution).not.toHaveProperty("SpotMaxPrice");
  expect(await callsTo("UpdateAutoScalingGroup", "uncapped")).toEqual([]);
});

test.concurrent("the access entry of a role that was created again is named, and replaced once deleted", async () => {
  const configuration = { roleName: "sandbox-pathed" };
  const { status } = await groups.create("reborn", { configuration });
  const principalArn = status.nodesInstanceRoleArn;
  await controls.recreateRole("sandbox-pathed");
  const spec = { strategy: { rollingUpdate: { nodeReadyTimeout: "4s" } } };
  await groups.apply("reborn", { minSize: 2, configuration, spec });
  const stalled = await stalledWithMessage("reborn", `delete-access-entry --cluster-name ${fixtures.cluster}`);
  expect(conditionOf(stalled, "Stalled")).toMatchObject({
    reason: "StaleAccessEntry",
    message: expect.stringContaining(`--principal-arn ${principalArn}`),
  });

  await aws.eks.send(new DeleteAccessEntryCommand({ clusterName: fixtures.cluster, principalArn }));
  await groups.waitFor("reborn", (group) => isConditionTrue(group, "Ready") && group.status.nodes?.ready === 2);
});

// These change the timing of the whole account, so they run alone.
describe("after AWS has given up", () => {
  afterEach(() => controls.timing(DEFAULT_TIMING));

  test("a corrected spec gets past a rollback that failed for lack of capacity", async () => {
    await controls.timing({ capacityWaitMs: 2_000 });
    await growIntoShortage("timed-out");
    await stalledWithMessage("timed-out", "UPDATE_ROLLBACK_FAILED");
    await expectCorrectionHeals("timed-out");
  });

  test("a Launch process that AWS suspended is named, and resumed when the template changes", async () => {
    const created = await groups.create("given-up", sized(1, "r5.large"));
    await controls.timing({ suspendLaunchMs: 0 });
    await runOutOfR5("given-up");
    await aws.setDesiredCapacity(created, 2);
    await stalledWithMessage("given-up", "AWS has suspended the Launch process");
    await controls.timing(DEFAULT_TIMING);
    await expectCorrectionHeals("given-up");
  });
});

describe("if a stack update sets only the sizes that its template changes", () => {
  afterEach(() => controls.behaviour(DEFAULT_BEHAVIOUR));

  test("the minimum that was lowered to end a create is restored", async () => {
    await controls.behaviour({ updateResetsSizes: false, updatesWaitForCapacity: false });
    await runOutOfR5("lowered");
    await groups.apply("lowered", sized(2, "r5.large"));
    await groups.waitFor("lowered", ({ status }) => status.nodes?.desired === 2);
    await expectCorrectionHeals("lowered");
  });
});
