import { expect, test } from "@jest/globals";
import { readVersion } from "../../../src/aws/launch-templates";
import { requestedCapacityType } from "../../../src/capacity/requested-capacity-type";
import { accountWith } from "../aws/operator-account";
import { template } from "../simulator/account";
import { configurationOf, manifestOf, propertiesOf } from "./blueprints";

const GROUP_ARN = "arn:aws:resource-groups:us-west-2:123456789012:group/sandbox-reservations";
const byId = { capacityReservationTarget: { capacityReservationId: "cr-1" } };
const byGroup = { capacityReservationTarget: { capacityReservationResourceGroupArn: GROUP_ARN } };
const only = { capacityReservationPreference: "capacity-reservations-only" };
const onHost = { tenancy: "host", hostResourceGroupArn: GROUP_ARN };

const specOf = (configuration: Record<string, unknown>) => configurationOf(manifestOf({ configuration })).spec;
const launchData = (configuration: Record<string, unknown>) =>
  propertiesOf({ configuration }).LaunchTemplate?.LaunchTemplateData as Record<string, unknown>;

test.each([
  [{}, undefined],
  [{ capacityReservationPreference: "", capacityReservationTarget: { capacityReservationId: "" } }, undefined],
  [{ capacityReservationPreference: "None" }, { CapacityReservationPreference: "none" }],
  [byId, { CapacityReservationTarget: { CapacityReservationId: "cr-1" } }],
  [
    { ...byGroup, ...only },
    {
      CapacityReservationPreference: "capacity-reservations-only",
      CapacityReservationTarget: { CapacityReservationResourceGroupArn: GROUP_ARN },
    },
  ],
])("the capacityReservation %j reaches the template", (capacityReservation, expected) => {
  expect(launchData({ capacityReservation }).CapacityReservationSpecification).toEqual(expected);
});

test("a KMS key and a placement group reach the template", () => {
  const configuration = { volumes: [{ name: "xvda", kmsKeyId: "alias/nodes" }], placement: { groupName: "hpc" } };
  expect(launchData(configuration)).toMatchObject({
    BlockDeviceMappings: [{ DeviceName: "/dev/xvda", Ebs: { Encrypted: true, KmsKeyId: "alias/nodes" } }],
    Placement: { GroupName: "hpc" },
  });
});

test("a KMS key, a placement group and a reservation are read back from a launch template", async () => {
  const data = {
    BlockDeviceMappings: [{ DeviceName: "/dev/xvda", Ebs: { Encrypted: true, KmsKeyId: "alias/sandbox" } }],
    Placement: { GroupName: "sandbox-partition" },
    CapacityReservationSpecification: { CapacityReservationTarget: { CapacityReservationResourceGroupArn: GROUP_ARN } },
  };
  const { aws, signal } = await accountWith(template({ data }));
  expect((await readVersion(aws, { name: "web", version: "1" }, signal))?.nodeData).toMatchObject(data);
});

test.each([
  [{ volumes: [{ name: "xvda", kmsKeyId: "alias/a", encrypted: false }] }, "kmsKeyId: cannot be used when encrypted"],
  [{ placement: { ...onHost, groupName: "hpc" } }, "groupName: cannot be used when tenancy is host"],
  [{ capacityReservation: byId, placement: onHost }, "capacityReservation: cannot be used when tenancy is host"],
  [{ capacityReservation: { ...byId, capacityReservationPreference: "open" } }, "Preference: cannot be open"],
  [{ capacityReservation: { ...byGroup, capacityReservationPreference: "none" } }, "Preference: cannot be none"],
  [{ capacityReservation: byId, mixedInstancesPolicy: {} }, "Id: cannot be used with mixedInstancesPolicy"],
  [{ capacityReservation: only, spotPrice: 1 }, "holds only on-demand"],
  [{ capacityReservation: byGroup, mixedInstancesPolicy: { spotRatio: 10 } }, "holds only on-demand"],
  [
    {
      capacityReservation: {
        capacityReservationTarget: { ...byId.capacityReservationTarget, ...byGroup.capacityReservationTarget },
      },
    },
    "Id: cannot be used with capacityReservationResourceGroupArn",
  ],
])("%j is refused", (configuration, words) => {
  expect(() => specOf(configuration)).toThrow(words);
});

test.each([
  [byId, 0],
  [byGroup, 0],
  [only, 0],
  [{ capacityReservationPreference: "none" }, 100],
])("with %j, advice to use spot gives %d%% spot, also after it has expired", (capacityReservation, spotPercent) => {
  const spec = specOf({ capacityReservation });
  const keeping = { ...spec, spot: { ...spec.spot, onAdviceExpiry: "Keep" as const } };
  for (const lapsed of [false, true]) {
    const { capacityType } = requestedCapacityType(keeping, { useSpot: true, lapsed, specSpot: "" });
    expect(capacityType.spotPercent).toBe(spotPercent);
  }
});

test.each([
  ["host", false, { reason: "DedicatedHost", capacityType: { spotPercent: 0 } }],
  ["host", true, { reason: "Spec", capacityType: { spotPercent: 0 } }],
  ["dedicated", false, { reason: "Advice", capacityType: { spotPercent: 100 } }],
])("with tenancy %s, advice to use spot (expired: %s) gives %j", (tenancy, lapsed, expected) => {
  const spec = specOf({ placement: { tenancy } });
  const keeping = { ...spec, spot: { ...spec.spot, onAdviceExpiry: "Keep" as const } };
  expect(requestedCapacityType(keeping, { useSpot: true, lapsed, specSpot: "" })).toMatchObject(expected);
});
