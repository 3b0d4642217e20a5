import { Command } from "commander";
import type { GroupStatus } from "../../../src/api/status";
import type { Stack } from "../../../src/aws/stacks";
import { settingsFrom, withSettingsFlags } from "../../../src/cli/settings-flags";
import type { DecisionInput } from "../../../src/controllers/decide";
import type { ObservedState } from "../../../src/controllers/observe";
import { compare, evaluationOf } from "../../../src/plan/compare";
import { withExpiredNodes } from "../../../src/plan/waiting";
import { toClusterNode } from "../../../src/kube/nodes";
import { scalingSettingsOf } from "../../../src/provisioners/cloudformation/template-input";
import { nodeHashOf } from "../../../src/provisioners/configuration";
import { stackNameOf } from "../../../src/provisioners/names";
import { unitsWanted } from "../../../src/capacity/spot-share";
import { instancesOf } from "../../../src/group/instances";
import type { GroupOverrides } from "../../support/manifests";
import { cluster, configurationOf, manifestOf } from "../provisioners/blueprints";

const now = Date.parse("2026-01-01T12:00:00Z");
const identity = { clusterName: "sandbox", namespace: "default", name: "workers" };
const name = stackNameOf(identity);

function evaluate(overrides: GroupOverrides, status: GroupStatus, observed: ObservedState, flags: string[] = []) {
  const given = withSettingsFlags(new Command()).parse(flags, { from: "user" });
  const settings = settingsFrom(given.opts(), "us-west-2", "default");
  const configuration = configurationOf(manifestOf({ minSize: 12, maxSize: 20, ...overrides }));
  const validated = { identity, cluster, configuration };
  const input: DecisionInput = { settings, validated, status, observed, retaining: false };
  return evaluationOf(input);
}

const OTHER_FLAGS = ["--drain-hook-timeout", "7m"];

export interface Scene {
  /** What the nodes were launched with. Null for a group with no stack. */
  launched?: GroupOverrides | null;
  /** The spec in the cluster, where it is not `launched`. Null for a retained stack with no group. */
  live?: GroupOverrides | null;
  status?: GroupStatus;
  advisedPrice?: string;
  /** False leaves the instances without Nodes, long past nodeReadyTimeout. */
  joined?: boolean;
  operatorFlags?: string[];
  /** Adds a scaling group named "old", which has three nodes and consents to a takeover. */
  hasOldGroup?: boolean;
}

/** Plans `file` against twelve Ready nodes, made by an operator whose flags the plan does not know. */
export function effectOf(
  file: GroupOverrides,
  {
    launched = {},
    live = launched,
    status,
    advisedPrice,
    joined = true,
    operatorFlags = OTHER_FLAGS,
    hasOldGroup,
  }: Scene = {},
) {
  const advice = { useSpot: true, spotPrice: advisedPrice };
  const recommendations = { current: advisedPrice ? { advice, lapsesAt: Infinity } : undefined, ignored: [] };
  const nothing = {
    name,
    now,
    stackChangedAt: 0,
    instances: [],
    nodeHashes: {},
    workloads: new Map(),
    zoneLaunches: { failures: new Map() },
    recommendations,
  } as unknown as ObservedState;
  if (!launched) return compare(undefined, evaluate(file, {}, nothing));

  const { stack: created, status: stored } = evaluate(launched, {}, nothing, operatorFlags).decision;
  const { templateInput, template } = created;
  const { configuration, capacityType } = templateInput;
  const { minSize: desired, instanceType: type, subnets } = configuration.spec;
  const settings = scalingSettingsOf(templateInput, "1");
  const instances = Array.from({ length: desired }, (_, index) => ({
    id: `i-${index}`,
    lifecycleState: "InService",
    zone: "a",
    type,
    weight: 1,
    launchTemplate: settings.launchTemplate,
  }));
  const scalingGroup = { ...settings, name, desired, instances, zones: [], suspendedProcesses: [], tags: {} };
  const isSpot = (id: string) => Number(id.slice(2)) < unitsWanted("spot", capacityType, desired);
  const observedInstances = instancesOf(
    scalingGroup,
    (id) => ({ id, spot: isSpot(id), launchedAt: 0, subnetId: subnets[0]!, profileArn: undefined }),
    (id) =>
      joined
        ? toClusterNode({ metadata: { name: id }, status: { conditions: [{ type: "Ready", status: "True" }] } })
        : undefined,
  );
  const stack: Stack = {
    id: name,
    name,
    status: "CREATE_COMPLETE",
    statusReason: undefined,
    description: JSON.parse(template.body).Description,
    updatedAt: 0,
    tags: {},
    outputs: { LaunchTemplateVersion: "1" },
  };
  const snapshot = { group: scalingGroup, details: new Map(), readAt: now, settingsSince: 0 };
  const oldGroup = {
    name: "old",
    scalingGroup: { ...scalingGroup, name: "old", desired: 3 },
    readAt: now,
    settingsSince: 0,
    instances: observedInstances.slice(0, 3).map((one) => ({ ...one, id: `${one.id}-old`, oldScalingGroup: "old" })),
    refusal: undefined,
  };
  const observed = {
    ...nothing,
    stack,
    scalingGroup,
    snapshot,
    oldGroup: hasOldGroup ? oldGroup : undefined,
    instances: observedInstances,
    nodeHashes: { 1: nodeHashOf(configuration) },
  };
  if (!live) return compare(undefined, evaluate(file, {}, observed));
  const atRest = { ...stored, purchase: capacityType, stackAttempt: undefined, lastGood: stored.accepted, ...status };
  const [before, after] = [evaluate(live, atRest, observed), evaluate(file, atRest, observed)];
  return withExpiredNodes(compare(before, after), before, after);
}
