import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { fixtures, type GroupOverrides } from "../../support/manifests";
import { cluster, propertiesOf, templateOf } from "./blueprints";

const seeded = { seed: 1, numRuns: 100 };
const configured = (configuration: Record<string, unknown>): GroupOverrides => ({ configuration });
const numbered = (count: number, value = "v") => Array.from({ length: count }, (_, at) => ({ key: `k${at}`, value }));
const autoscaled = { "cluster-autoscaler-enabled": "true" };
const launchData = (...args: Parameters<typeof propertiesOf>) =>
  propertiesOf(...args).LaunchTemplate?.LaunchTemplateData;

function groupTags(overrides: GroupOverrides) {
  const tags = propertiesOf(overrides).ScalingGroup?.Tags as { Key: string; Value: string }[];
  return new Map(tags.map(({ Key, Value }) => [Key, Value]));
}

describe("a template", () => {
  test("launches with IMDSv2 and an encrypted gp3 volume", () => {
    expect(launchData()).toMatchObject({
      MetadataOptions: { HttpTokens: "required" },
      BlockDeviceMappings: [{ DeviceName: "/dev/xvda", Ebs: { VolumeType: "gp3", Encrypted: true, VolumeSize: 32 } }],
    });
  });

  test("accepts the root device's name without /dev", () => {
    expect(launchData(configured({ volumes: [{ name: "xvda", size: 50 }] }))).toMatchObject({
      BlockDeviceMappings: [{ DeviceName: "/dev/xvda", Ebs: { VolumeSize: 50 } }],
    });
  });

  test.each(["amazonlinux2023", "amazonlinux2", "bottlerocket", "windows"])(
    "boots a node of %s with its start-up taints, as with any other taint",
    (os) => {
      const [a, b] = ["a", "b"].map((key) => ({ key, value: "v", effect: "NoExecute" }));
      const userData = (configuration: Record<string, unknown>) =>
        (launchData({ configuration, annotations: { "os-family": os } }) as { UserData: string }).UserData;
      expect(userData({ taints: [b], startupTaints: [a] })).toBe(userData({ taints: [a, b] }));
    },
  );

  test("does not let CloudFormation set desired capacity or replace nodes", () => {
    expect(templateOf().body).not.toMatch(/DesiredCapacity|UpdatePolicy|CreationPolicy|\$Latest|Fn::Sub|Fn::Base64/);
  });

  test("does not repeat the stack's tags on the scaling group", () => {
    expect([...groupTags({}).keys()]).toEqual(["KubernetesCluster", "Name", "kubernetes.io/cluster/sandbox"]);
  });

  test("does not depend on the order of unordered lists", () => {
    const shuffled = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: items.length });
    const configurations = fc.record({
      subnets: shuffled([...fixtures.subnets]),
      securityGroups: shuffled(["sg-1", "sg-2", "sg-2"]),
      tags: shuffled(numbered(4)),
      taints: shuffled(numbered(3).map((taint) => ({ ...taint, effect: "NoSchedule" }))),
      labels: shuffled(["b", "10", "a", "9"]).map((keys) => Object.fromEntries(keys.map((key) => [key, key]))),
      managedPolicies: shuffled(["A", "B", "arn:aws:iam::aws:policy/A"]),
      metricsCollection: shuffled(["GroupMinSize", "GroupMaxSize"]),
      lifecycleHooks: shuffled(["a", "b"].map((name) => ({ name, lifecycle: "launch" }))),
    });
    const bodies = fc
      .sample(configurations, { seed: 1, numRuns: 30 })
      .map((configuration) => templateOf({ configuration, annotations: autoscaled }).body);
    expect(new Set(bodies).size).toBe(1);
  });

  test.each<[string, GroupOverrides]>([
    ["the block's newer name", { provisioner: "eks" }],
    ["empty strings", configured({ keyPairName: "", spotPrice: "", roleName: "" })],
    ["the rollout's settings", { spec: { strategy: { rollingUpdate: { maxSurge: 3 } }, deletionPolicy: "Retain" } }],
  ])("does not change with %s", (_, overrides) => {
    expect(templateOf(overrides)).toEqual(templateOf());
  });

  test("has the price in the launch template, or in the distribution of a mixed group", () => {
    expect(launchData(configured({ spotPrice: 0.05 }))).toMatchObject({
      InstanceMarketOptions: { SpotOptions: { MaxPrice: "0.05" } },
    });
    const mixed = configured({ spotPrice: 0.05, mixedInstancesPolicy: { instanceTypes: [{ type: "m5a.large" }] } });
    expect(launchData(mixed)).not.toHaveProperty("InstanceMarketOptions");
    expect(propertiesOf(mixed).ScalingGroup).toHaveProperty(
      "MixedInstancesPolicy.InstancesDistribution.SpotMaxPrice",
      "0.05",
    );
  });

  test.each([
    [{ minSize: 1, maxSize: 3 }, 3],
    [{ minSize: 1, maxSize: -1 }, 4],
    [{ minSize: 6, maxSize: -1 }, 6],
    [{ minSize: 2 }, 2],
  ])("sizes the warm pool %j at %i, also during a rollout", (warmPool, most) => {
    expect(propertiesOf({ block: { warmPool } }, { headroom: 2 }).WarmPool?.MaxGroupPreparedCapacity).toBe(most);
  });
});

describe("the role", () => {
  const resources = (...args: Parameters<typeof propertiesOf>) => Object.keys(propertiesOf(...args));

  test("comes with an access entry only where the cluster has them, and is not created when the group names an existing role", () => {
    expect(resources()).toEqual(["NodeRole", "NodeProfile", "NodeAccess", "LaunchTemplate", "ScalingGroup"]);
    expect(resources({}, { cluster: { ...cluster, authenticationMode: "CONFIG_MAP" } })).not.toContain("NodeAccess");
    expect(resources(configured({ roleName: "mine" }))).toEqual(["LaunchTemplate", "ScalingGroup"]);
    expect(propertiesOf({ annotations: { "os-family": "windows" } }).NodeAccess?.Type).toBe("EC2_WINDOWS");
  });

  test.each([
    ["an IPv4 cluster", {}, {}, ["arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy"]],
    ["China", {}, { partition: "aws-cn" }, ["arn:aws-cn:iam::aws:policy/AmazonEKS_CNI_Policy"]],
    ["IPv6", {}, { serviceCidr: "fd00::/108" }, ["arn:aws:iam::123456789012:policy/AmazonEKS_CNI_IPv6_Policy"]],
    ["a CNI with its own role", { "irsa-enabled": "true" }, {}, []],
  ])("has the CNI policy for %s", (_, annotations, differences, expected) => {
    const { NodeRole } = propertiesOf({ annotations }, { cluster: { ...cluster, ...differences } });
    expect((NodeRole?.ManagedPolicyArns as string[]).filter((arn) => arn.includes("CNI"))).toEqual(expected);
  });
});

describe("tags", () => {
  test("appear in the template exactly as they were written", () => {
    const hostile = ["${AWS::Region}", '"}],', "__proto__", "constructor", "{{ssm:a}}", "\\", "!Ref", "10", "é"];
    const text = fc.oneof(fc.constantFrom(...hostile), fc.string({ unit: "grapheme", minLength: 1, maxLength: 20 }));
    const lists = fc.uniqueArray(fc.record({ key: text, value: text }), { selector: ({ key }) => key });
    fc.assert(
      fc.property(lists, (tags) => {
        const overrides = configured({ tags, tagSpecifications: [{ resourceType: "volume", tags }] });
        const onGroup = groupTags(overrides);
        const { TagSpecifications } = launchData(overrides) as { TagSpecifications: { Tags: object[] }[] };
        for (const { key, value } of tags) {
          expect(onGroup.get(key)).toBe(value);
          expect(TagSpecifications[0]?.Tags).toContainEqual({ Key: key, Value: value });
        }
      }),
      seeded,
    );
  });

  test("tell cluster-autoscaler what a group at zero would launch", () => {
    const configuration = { labels: { team: "a" }, taints: [{ key: "gpu", effect: "NoExecute" }], volSize: 80 };
    const node = "k8s.io/cluster-autoscaler/node-template";
    expect(Object.fromEntries(groupTags({ minSize: 0, configuration, annotations: autoscaled }))).toMatchObject({
      "k8s.io/cluster-autoscaler/enabled": "true",
      "k8s.io/cluster-autoscaler/sandbox": "owned",
      [`${node}/label/team`]: "a",
      [`${node}/label/node.kubernetes.io/role`]: "workers",
      [`${node}/label/instancemgr.keikoproj.io/lifecycle`]: "normal",
      [`${node}/taint/gpu`]: ":NoExecute",
      [`${node}/resources/ephemeral-storage`]: "80Gi",
    });
  });

  test("tell cluster-autoscaler of labels and taints in kubelet flags, and of a volume mounted for the kubelet", () => {
    const configuration = {
      labels: { team: "a", "node-role.kubernetes.io/batch": "" },
      bootstrapArguments: "--node-labels=team=b --register-with-taints=batch=true:NoSchedule",
      volumes: [{ name: "/dev/xvdb", size: 500, mountOptions: { mount: "/var/lib/kubelet/" } }],
    };
    const node = "k8s.io/cluster-autoscaler/node-template";
    expect(Object.fromEntries(groupTags({ configuration, annotations: autoscaled }))).toMatchObject({
      [`${node}/label/team`]: "b",
      [`${node}/label/node-role.kubernetes.io/batch`]: "",
      [`${node}/taint/batch`]: "true:NoSchedule",
      [`${node}/resources/ephemeral-storage`]: "500Gi",
    });
  });

  test("leave out a start-up taint, even if a kubelet flag repeats it", () => {
    const startupTaints = ["a", "b"].map((key) => ({ key, effect: "NoSchedule" }));
    const configuration = { startupTaints, bootstrapArguments: "--register-with-taints=b=x:NoSchedule,c:NoSchedule" };
    const keys = [...groupTags({ configuration, annotations: autoscaled }).keys()];
    expect(keys.filter((key) => key.includes("/taint/"))).toEqual(["k8s.io/cluster-autoscaler/node-template/taint/c"]);
  });

  test("for spot requests never reach an on-demand launch", () => {
    const tagSpecifications = [{ resourceType: "spot-instances-request", tags: numbered(1) }];
    const body = (more: object) => templateOf(configured({ tagSpecifications, ...more })).body;
    expect(body({ spotPrice: 0.05 })).toContain("spot-instances-request");
    expect(body({})).not.toContain("spot-instances-request");
    expect(() => body({ mixedInstancesPolicy: {} })).toThrow(/tagSpecifications\[0\].*mixedInstancesPolicy/);
  });

  test("may reach AWS's limit of 50, which includes the inherited ones", () => {
    expect(groupTags(configured({ tags: numbered(43) })).size).toBe(46);
    expect(() => templateOf(configured({ tags: numbered(44) }))).toThrow("each instance would have 51 tags");
  });
});

describe("input that AWS would reject or misread is rejected with the field's name", () => {
  const secret = "{{resolve:secretsmanager:key}}";
  const manyLabels = Object.fromEntries(numbered(40).map(({ key, value }) => [key, value]));
  const bulky = ["volume", "network-interface", "spot-instances-request"].map((resourceType) => ({
    resourceType,
    tags: numbered(50, "é".repeat(250)),
  }));

  test.each<[string, GroupOverrides, RegExp]>([
    ["a secret in a key pair's name", configured({ keyPairName: secret.toUpperCase() }), /keyPairName: .*resolve/],
    [
      "labels that need too many tags",
      { configuration: { labels: manyLabels }, annotations: autoscaled },
      /tags: .*50/,
    ],
    [
      "a label too long for a tag",
      { configuration: { labels: { [`${"a.".repeat(50)}com/b`]: "c" } }, annotations: autoscaled },
      /labels: .*128/,
    ],
    [
      "too much user data",
      configured({ userData: [{ stage: "PreBootstrap", data: "echo 'a line'\n".repeat(1150) }] }),
      /userData.*16384/,
    ],
    ["too large a template", configured({ tagSpecifications: bulky, spotPrice: 0.05 }), /51200.*tagSpecifications/],
    ["a volume smaller than the image", configured({ volSize: 10 }), /volSize: 10 GiB is less than the 20/],
    ["a new volume without a size", configured({ volumes: [{ name: "/dev/xvdc" }] }), /volumes.*size/],
    [
      "a mount of the root volume",
      configured({ volumes: [{ name: "/dev/xvda", mountOptions: { fileSystem: "xfs", mount: "/data" } }] }),
      /volumes.*mountOptions/,
    ],
  ])("%s", (_, overrides, message) => {
    expect(() => templateOf(overrides)).toThrow(message);
  });

  test("a secret in the operator's own settings", () => {
    const settings = { region: "us-west-2", hookTimeoutMs: 300_000, permissionsBoundary: secret };
    expect(() => templateOf({}, { settings })).toThrow("{{resolve:");
  });
});
