import { AutoScalingClient } from "@aws-sdk/client-auto-scaling";
import { describe, expect, test } from "@jest/globals";
import type { AwsClients } from "../../../src/aws/clients";
import { describeScalingGroups } from "../../../src/aws/scaling-groups";
import { nodeHashOf } from "../../../src/provisioners/configuration";
import { type GroupInstance, instancesOf } from "../../../src/group/instances";
import { driftOf, nextRestart, type LaunchTarget } from "../../../src/disruption/node-drift";
import { learnNodeHashes, unknownVersions } from "../../../src/provisioners/launch-template-versions";
import { fixtures, type GroupOverrides } from "../../support/manifests";
import { configurationOf, manifestOf } from "../provisioners/blueprints";

const [SUBNET_A, SUBNET_B, SUBNET_C] = fixtures.subnets;
const details = { id: "i-1", spot: false, launchedAt: 0, subnetId: SUBNET_A, profileArn: undefined };

function instance(fields: Partial<GroupInstance> = {}): GroupInstance {
  const launched = { type: "m5.large", zone: "a", weight: 1, launchTemplate: { name: "ours", version: "1" } };
  const state = { lifecycleState: "InService", phase: "in-service", node: undefined, ready: true } as const;
  return { id: "i-1", details, ...launched, ...state, ...fields };
}

function targetOf(overrides: GroupOverrides): LaunchTarget {
  const configuration = configurationOf(manifestOf(overrides));
  const { environment, spec } = configuration;
  return {
    templateName: "ours",
    nodeHash: nodeHashOf(configuration),
    instanceTypes: environment.instanceTypes.map(({ type }) => type),
    subnets: environment.subnets,
    spot: spec.mixed ? undefined : spec.spot.price !== undefined,
    restartIds: new Set(),
  };
}

const target = targetOf({});
const hashes = { 1: target.nodeHash };
const field = (configuration: Record<string, unknown>): GroupOverrides => ({ configuration });
const tags = [{ key: "team", value: "a" }];

describe("which changes replace a node", () => {
  test.each<[string, GroupOverrides, string]>([
    ["image", field({ image: fixtures.newerImage }), "configuration"],
    ["userData", field({ userData: [{ stage: "PreBootstrap", data: "echo" }] }), "configuration"],
    ["securityGroups", field({ securityGroups: ["sg-00000000000000002"] }), "configuration"],
    ["keyPairName", field({ keyPairName: "key" }), "configuration"],
    ["volSize", field({ volSize: 99 }), "configuration"],
    ["volumes", field({ volumes: [{ name: "/dev/xvdc", size: 10 }] }), "configuration"],
    ["labels", field({ labels: { a: "b" } }), "configuration"],
    ["start-up taints", field({ startupTaints: [{ key: "a", effect: "NoSchedule" }] }), "configuration"],
    ["taints", field({ taints: [{ key: "a", effect: "NoSchedule" }] }), "configuration"],
    ["bootstrapArguments", field({ bootstrapArguments: "--v=2" }), "configuration"],
    ["bootstrapOptions.maxPods", field({ bootstrapOptions: { maxPods: 20 } }), "configuration"],
    ["tagSpecifications", field({ tagSpecifications: [{ resourceType: "volume", tags }] }), "configuration"],
    ["a placement group", field({ placement: { groupName: "hpc" } }), "configuration"],
    ["a KMS key", field({ volumes: [{ name: "xvda", kmsKeyId: "alias/nodes" }] }), "configuration"],
    ["a reservation", field({ capacityReservation: { capacityReservationPreference: "none" } }), "configuration"],
    ["placement", field({ placement: { tenancy: "dedicated" } }), "configuration"],
    ["licenseSpecifications", field({ licenseSpecifications: ["arn:aws:license-manager:a:1:b"] }), "configuration"],
    ["metadataOptions", field({ metadataOptions: { httpPutHopLimit: 3 } }), "configuration"],
    ["roleName", field({ roleName: fixtures.role }), "configuration"],
    ["os-family", { annotations: { "os-family": "bottlerocket" } }, "configuration"],
    ["default-labels", { annotations: { "default-labels": "a=b" } }, "configuration"],
    ["instanceType", field({ instanceType: "m5.xlarge" }), "instance type"],
    ["its subnet removed", field({ subnets: [SUBNET_B] }), "subnet"],
    ["on-demand to spot", field({ spotPrice: "0.05" }), "capacity type"],
    ["sizes", { minSize: 3, maxSize: 9 }, "current"],
    ["tags", field({ tags }), "current"],
    ["a subnet added", field({ subnets: [SUBNET_C, SUBNET_B, SUBNET_A] }), "current"],
    ["a type added", field({ mixedInstancesPolicy: { instanceTypes: [{ type: "m5a.large" }] } }), "current"],
    ["managedPolicies", field({ managedPolicies: ["extra"] }), "current"],
    ["lifecycleHooks", field({ lifecycleHooks: [{ name: "a", lifecycle: "launch" }] }), "current"],
    ["metricsCollection", field({ metricsCollection: ["all"] }), "current"],
    ["suspendProcesses", field({ suspendProcesses: ["AZRebalance"] }), "current"],
    ["containerRuntime", field({ bootstrapOptions: { containerRuntime: "containerd" } }), "current"],
    ["empty values", field({ labels: {}, taints: [], startupTaints: [], keyPairName: "", spotPrice: "" }), "current"],
    ["warmPool", { block: { warmPool: { minSize: 1 } } }, "current"],
    ["the provisioner's other name", { provisioner: "eks" }, "current"],
    ["strategy", { spec: { strategy: { rollingUpdate: { maxSurge: 3 } } } }, "current"],
    ["spot", { spec: { spot: { retryAfter: "1h" } } }, "current"],
    ["irsa-enabled", { annotations: { "irsa-enabled": "true" } }, "current"],
    ["cluster-autoscaler-enabled", { annotations: { "cluster-autoscaler-enabled": "true" } }, "current"],
  ])("%s", (_, overrides, verdict) => {
    expect(driftOf(instance(), targetOf(overrides), hashes)).toBe(verdict);
  });

  test("a new price keeps a spot node", () => {
    const spotNode = instance({ details: { ...details, spot: true } });
    expect(driftOf(spotNode, targetOf(field({ spotPrice: "0.09" })), hashes)).toBe("current");
  });

  test("a node that EC2 does not list yet is neither counted nor replaced", () => {
    expect(driftOf(instance({ details: undefined }), target, hashes)).toBe("unknown");
  });
});

describe.each(["at top level", "in a mixed policy"])("a launch template version named %s", (place) => {
  const versions = [
    { version: "4", isDefault: false, content: "new" },
    { version: "3", isDefault: false, content: "new" },
    { version: "2", isDefault: false, content: "edited by hand" },
    { version: "1", isDefault: true, content: "old" },
  ];

  test.each([
    ["3", "current"],
    ["4", "current"],
    ["$Latest", "current"],
    ["$Default", "configuration"],
    [undefined, "configuration"],
    ["1", "configuration"],
    ["2", "configuration"],
    ["99", "configuration"],
  ])("as %s is judged by its content: %s", async (Version, verdict) => {
    const LaunchTemplate = { LaunchTemplateName: "ours", Version };
    const launches =
      place === "at top level"
        ? { LaunchTemplate }
        : { MixedInstancesPolicy: { LaunchTemplate: { LaunchTemplateSpecification: LaunchTemplate } } };
    const Instances = [{ InstanceId: "i-1", InstanceType: "m5.large", LifecycleState: "InService", LaunchTemplate }];
    const send = async () => ({ AutoScalingGroups: [{ ...launches, Instances }] });
    // The paginator accepts only a real client. With its `send` replaced, it makes no request.
    const aws = { autoScaling: Object.assign(new AutoScalingClient({ region: "us-west-2" }), { send }) };
    const [group] = await describeScalingGroups(aws as unknown as AwsClients, ["ours"], new AbortController().signal);
    const instances = instancesOf(
      group,
      () => details,
      () => undefined,
    );

    const known = { 1: "the old hash", 3: target.nodeHash };
    const learnt = learnNodeHashes(unknownVersions(instances, "ours", known), versions, known);
    expect(group?.launchTemplate).toEqual(instances[0]?.launchTemplate);
    expect(driftOf(instances[0]!, target, learnt)).toBe(verdict);
  });
});

test("a restart names the instances of that moment, and never a later one", () => {
  const first = nextRestart("monday", undefined, [instance(), instance({ id: "i-0", phase: "terminating" })]);
  expect(first?.instanceIds).toEqual(["i-1"]);
  expect(nextRestart("monday", first, [instance({ id: "i-2" })])?.instanceIds).toEqual(["i-1"]);
  expect(
    nextRestart("monday", first, [instance({ phase: "terminating" }), instance({ id: "i-2" })])?.instanceIds,
  ).toEqual([]);
  expect(nextRestart("tuesday", first, [instance({ id: "i-2" })])?.instanceIds).toEqual(["i-2"]);
});
