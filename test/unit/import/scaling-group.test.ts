import { expect, test } from "@jest/globals";
import { asLaunchTemplateData } from "../../../src/aws/launch-settings";
import { expectImport, imported, registration, type Row } from "./old-group";

const tagList = (tags: object) => Object.entries(tags).map(([Key, Value]) => ({ Key, Value: Value as string }));
const TEMPLATE = "k8s.io/cluster-autoscaler/node-template";

test("sizes that count vCPUs become numbers of instances", async () => {
  const Instances = [{ InstanceType: "m5.xlarge" }, { InstanceType: "m5.xlarge" }];
  const group = { DesiredCapacityType: "vcpu", MinSize: 4, DesiredCapacity: 8, MaxSize: 64, Instances };
  const { manifest, notes } = await imported({ group });
  expect(manifest.spec).toMatchObject({ eks: { minSize: 1, maxSize: 16 } });
  expect(notes).toEqual([expect.stringContaining("count vcpu")]);
});

test("a group that cluster-autoscaler scales keeps kubernetes.io/role, which it would not get by itself", async () => {
  const group = { Tags: tagList({ "k8s.io/cluster-autoscaler/enabled": "true" }) };
  const nodes = [{ metadata: { labels: { "kubernetes.io/role": "web", "node.kubernetes.io/role": "web" } } }];
  expect((await imported({ group, nodes })).configuration).toHaveProperty("labels", { "kubernetes.io/role": "web" });
  expect((await imported({ nodes })).configuration).not.toHaveProperty("labels");
});

const mixed = (Overrides: object[], InstancesDistribution: object) => ({
  MixedInstancesPolicy: { LaunchTemplate: { Overrides }, InstancesDistribution },
});
const node = (labels: object, ...keys: string[]) => ({
  metadata: { labels },
  spec: { taints: keys.map((key) => ({ key, effect: "NoSchedule" })) },
});

test.each<Row>([
  ["a plain group", {}, {}, []],
  [
    "a launch configuration",
    {
      data: asLaunchTemplateData({
        LaunchConfigurationName: "old",
        CreatedTime: new Date(0),
        ImageId: "ami-1",
        InstanceType: "m5.large",
        KeyName: "",
        KernelId: "",
        SecurityGroups: ["sg-2"],
        IamInstanceProfile: "other",
        SpotPrice: "0.0500",
        PlacementTenancy: "dedicated",
        AssociatePublicIpAddress: true,
      }),
    },
    {
      securityGroups: ["sg-2"],
      instanceProfileName: "other",
      spotPrice: "0.0500",
      placement: { tenancy: "dedicated" },
    },
    ["AssociatePublicIpAddress: left out"],
  ],
  [
    "spot without a price",
    { data: { InstanceMarketOptions: { MarketType: "spot" } } },
    { mixedInstancesPolicy: { spotRatio: 100 } },
    [],
  ],
  [
    "weights",
    {
      group: mixed(
        [
          { InstanceType: "c5.xlarge", WeightedCapacity: "2" },
          { InstanceType: "c5.large", WeightedCapacity: "1" },
        ],
        { OnDemandBaseCapacity: 1, OnDemandPercentageAboveBaseCapacity: 25, SpotInstancePools: 3, SpotMaxPrice: "0.2" },
      ),
    },
    {
      instanceType: "c5.xlarge",
      spotPrice: "0.2",
      mixedInstancesPolicy: {
        instanceTypes: [
          { type: "c5.xlarge", weight: 2 },
          { type: "c5.large", weight: 1 },
        ],
        strategy: "LowestPrice",
        spotPools: 3,
        baseCapacity: 1,
        spotRatio: 75,
      },
    },
    [],
  ],
  [
    "instance requirements",
    {
      group: {
        ...mixed([{ InstanceRequirements: { VCpuCount: { Min: 2 } } }], {
          SpotAllocationStrategy: "capacity-optimized-prioritized",
        }),
        Instances: [{ InstanceType: "r5.large" }],
      },
    },
    {
      instanceType: "r5.large",
      mixedInstancesPolicy: { instanceTypes: [{ type: "r5.large" }], strategy: "CapacityOptimized", spotRatio: 0 },
    },
    ["InstanceRequirements: replaced", "becomes CapacityOptimized"],
  ],
  [
    "network interfaces",
    {
      data: {
        SecurityGroupIds: [],
        NetworkInterfaces: [{ DeviceIndex: 0, Groups: ["sg-3"], InterfaceType: "efa" }, { DeviceIndex: 1 }],
      },
    },
    { securityGroups: ["sg-3"] },
    ["NetworkInterfaces[0].InterfaceType: left out", "NetworkInterfaces[1]: left out"],
  ],
  [
    "settings with no field, even one that AWS adds later",
    {
      group: { TargetGroupARNs: ["arn:tg"], DefaultCooldown: 300, Later: false },
      data: { CpuOptions: { CoreCount: 1 } },
    },
    {},
    ["registered with arn:tg", "Later: left out", "CpuOptions: left out"],
  ],
  [
    "hooks, metrics and processes",
    {
      hooks: [
        {
          LifecycleHookName: "h",
          LifecycleTransition: "autoscaling:EC2_INSTANCE_LAUNCHING",
          DefaultResult: "CONTINUE",
          HeartbeatTimeout: 60,
        },
      ],
      group: {
        EnabledMetrics: [{ Metric: "GroupMinSize" }, { Metric: "GroupNew" }],
        SuspendedProcesses: [{ ProcessName: "Launch" }, { ProcessName: "AZRebalance" }],
      },
    },
    {
      lifecycleHooks: [{ name: "h", lifecycle: "launch", defaultResult: "continue", heartbeatTimeout: 60 }],
      metricsCollection: ["GroupMinSize"],
      suspendProcesses: ["AZRebalance"],
    },
    ["Launch is not suspended", "metricsCollection[GroupNew]: left out"],
  ],
  [
    "tags",
    {
      group: {
        Tags: tagList({
          Name: "old",
          "aws:cloudformation:stack-name": "s",
          "kubernetes.io/cluster/prod": "owned",
          "alpha.eksctl.io/nodegroup-name": "web",
          "k8s.io/cluster-autoscaler/enabled": "true",
          [`${TEMPLATE}/label/team`]: "a",
          [`${TEMPLATE}/taint/gpu`]: "yes:NoSchedule",
          [`${TEMPLATE}/resources/gpu`]: "1",
          secret: "{{resolve:ssm:x}}",
        }),
      },
    },
    { ...registration, tags: [{ key: `${TEMPLATE}/resources/gpu`, value: "1" }, { key: "secret" }] },
    ["eksctl owns", "tags[secret].value: left out"],
  ],
  [
    "running Nodes",
    {
      nodes: [
        node(
          { team: "a", one: "1", "kubernetes.io/hostname": "a", "nvidia.com/gpu": "1" },
          "all",
          "some",
          "node.kubernetes.io/unschedulable",
        ),
        node({ team: "a", "kubernetes.io/hostname": "b", "nvidia.com/gpu": "1" }, "all"),
      ],
    },
    { labels: { team: "a" }, taints: [{ key: "all", effect: "NoSchedule" }] },
    ["all:NoSchedule: taken", "some:NoSchedule: left out", "nvidia.com/gpu: left out", "one: left out", "team: taken"],
  ],
])("imports %s", (_, differences, configuration, notes) => expectImport(differences, configuration, notes));

test("writes the annotations, and the fields outside the configuration", async () => {
  const Tags = tagList({ "k8s.io/cluster-autoscaler/enabled": "true" });
  const group = {
    Tags,
    MaxInstanceLifetime: 86_400,
    CapacityRebalance: true,
    WarmPoolConfiguration: { MinSize: 1, PoolState: "Running" },
  };
  const { manifest, notes } = await imported({ group, imageOs: undefined });
  expect(manifest.metadata.annotations).toEqual({
    "instancemgr.keikoproj.io/replaces": "old",
    "instancemgr.keikoproj.io/cluster-autoscaler-enabled": "true",
    "instancemgr.keikoproj.io/os-family": "amazonlinux2",
  });
  expect(manifest.spec).toMatchObject({
    maxNodeAge: "86400s",
    spot: { capacityRebalance: true },
    eks: { minSize: 1, maxSize: 4, warmPool: { minSize: 1, maxSize: -1 } },
  });
  expect(notes).toEqual([expect.stringContaining("PoolState: left out")]);
});
