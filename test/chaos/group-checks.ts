import type { AutoScalingGroup } from "@aws-sdk/client-auto-scaling";
import { DescribeLaunchTemplateVersionsCommand, type Instance } from "@aws-sdk/client-ec2";
import type { V1Node } from "@kubernetes/client-node";
import { instanceIdOf } from "../support/cluster";
import type { Call } from "../support/controls";
import { conditionOf, isConditionTrue } from "../support/groups";
import { NO_SCALE_DOWN } from "./autoscaler-actions";
import { type GroupModel, TEST_LABEL } from "./group-model";
import type { World } from "./world";

/** How one group differs from its model, according to AWS and Kubernetes. */
export async function* groupViolations(world: World, model: GroupModel, calls: Call[]) {
  const group = await world.groups.find(model.name);
  if (model.deletion) {
    if (group) yield "not converged: it was deleted, and still exists";
    return;
  }
  if (!group || !isConditionTrue(group, "Ready"))
    yield `not converged: not Ready: ${group && conditionOf(group, "Ready")?.message}`;

  const stackStatus = (await world.aws.stack(model.scalingGroupName))?.StackStatus;
  if (!/^(CREATE|UPDATE|UPDATE_ROLLBACK)_COMPLETE$/.test(stackStatus ?? ""))
    yield `not converged: its stack is ${stackStatus}`;
  const scalingGroup = await world.aws.scalingGroup(model.scalingGroupName);
  if (!scalingGroup) {
    yield "not converged: it has no scaling group";
    return;
  }
  const instances = await world.aws.instances(model.scalingGroupName);
  const nodes = await world.cluster.nodes(model.name);
  for (const { at } of staleReadsBeforeWrites(calls, model.scalingGroupName)) model.desired.wroteOnStaleRead(at);
  yield* sizeViolations(model, scalingGroup, instances);
  yield* await capacityTypeViolations(world, model, scalingGroup, instances);
  for (const instance of instances) {
    const node = nodes.find((one) => instanceIdOf(one) === instance.InstanceId);
    for (const violation of instanceViolations(model, instance, node))
      yield `not converged: ${instance.InstanceId} ${violation}`;
  }
  for (const { InstanceId = "" } of instances) {
    const mustGo = [world.interrupted, world.deadKubelets, world.underMaintenance].some((ids) => ids.has(InstanceId));
    if (mustGo) yield `not converged: ${InstanceId} has not been replaced`;
  }
  for (const node of nodes) yield* leftoversOnNode(node);
  for (const { ProcessName } of scalingGroup.SuspendedProcesses ?? []) {
    const isInSpec = model.shape.stateful && ProcessName === "AZRebalance";
    if (!isInSpec) yield `leaked suspended process: ${ProcessName}`;
  }

  const pods = await world.cluster.pods(`app=${model.name}`);
  if (pods.some(({ status }) => status?.phase !== "Running")) yield "not converged: a pod does not run";
}

/** Of the operator's last reads before it set this group's desired capacity, those that AWS answered with an old state. */
function staleReadsBeforeWrites(calls: Call[], scalingGroupName: string) {
  const applied = calls.filter(
    ({ subject, outcome }) => subject?.includes(scalingGroupName) && ["ok", "stale", "lost-reply"].includes(outcome),
  );
  const reads = applied.filter(({ action }) => action === "DescribeAutoScalingGroups");
  return applied
    .filter(({ action }) => action === "SetDesiredCapacity")
    .flatMap((write) => reads.findLast(({ seq }) => seq < write.seq) ?? [])
    .filter(({ outcome }) => outcome === "stale");
}

function* sizeViolations(
  { shape, desired, weights, largestWeight, replicas }: GroupModel,
  group: AutoScalingGroup,
  instances: Instance[],
) {
  const { MinSize, MaxSize, DesiredCapacity = 0, Instances = [] } = group;
  const { min, max } = shape.autoscaled ? { min: replicas, max: replicas } : desired.expected;
  if (MinSize !== shape.minSize) yield `not converged: the minimum is ${MinSize}, not ${shape.minSize}`;
  if (MaxSize !== shape.maxSize) yield `leaked headroom: the maximum is ${MaxSize}, not ${shape.maxSize}`;
  if (DesiredCapacity > max) yield `leaked surge: desired capacity is ${DesiredCapacity}, above ${max}`;
  if (DesiredCapacity < min) yield `lost capacity: desired capacity is ${DesiredCapacity}, below ${min}`;

  const units = instances.reduce((sum, { InstanceType = "" }) => sum + (weights[InstanceType] ?? largestWeight), 0);
  if (units < DesiredCapacity || units >= DesiredCapacity + largestWeight) {
    yield `not converged: ${units} units are in service, and ${DesiredCapacity} desired`;
  }
  for (const { InstanceId, LifecycleState } of Instances) {
    if (LifecycleState !== "InService") yield `not converged: ${InstanceId} is ${LifecycleState}`;
  }
}

async function capacityTypeViolations(world: World, model: GroupModel, group: AutoScalingGroup, instances: Instance[]) {
  const { spotPercent, base, price } = model.capacityType;
  const wanted = {
    mixed: model.shape.mixed !== undefined,
    spotPercent,
    base,
    price: spotPercent ? Number(price ?? 0) : 0,
  };
  const [launches, should] = [await launchedCapacityType(world, model, group), wanted].map((one) =>
    JSON.stringify(one),
  );
  const spot = instances.filter(({ InstanceLifecycle }) => InstanceLifecycle === "spot").length;
  const share = Math.floor((Math.max(0, instances.length - base) * spotPercent) / 100);
  return [
    ...(launches === should ? [] : [`not converged: it launches ${launches}, not ${should}`]),
    ...(spot === share ? [] : [`not converged: ${spot} of ${instances.length} instances are spot, not ${share}`]),
  ];
}

async function launchedCapacityType(world: World, { scalingGroupName }: GroupModel, group: AutoScalingGroup) {
  if (group.MixedInstancesPolicy) {
    const shares = group.MixedInstancesPolicy.InstancesDistribution ?? {};
    const spotPercent = 100 - (shares.OnDemandPercentageAboveBaseCapacity ?? 100);
    return {
      mixed: true,
      spotPercent,
      base: shares.OnDemandBaseCapacity ?? 0,
      price: Number(shares.SpotMaxPrice ?? 0),
    };
  }
  const input = { LaunchTemplateName: scalingGroupName, Versions: [group.LaunchTemplate?.Version ?? "$Default"] };
  const { LaunchTemplateVersions } = await world.aws.ec2.send(new DescribeLaunchTemplateVersionsCommand(input));
  const market = LaunchTemplateVersions?.[0]?.LaunchTemplateData?.InstanceMarketOptions;
  return { mixed: false, spotPercent: market ? 100 : 0, base: 0, price: Number(market?.SpotOptions?.MaxPrice ?? 0) };
}

function* instanceViolations(model: GroupModel, instance: Instance, node: V1Node | undefined) {
  const { InstanceId = "", ImageId, InstanceType = "" } = instance;
  if (ImageId !== model.image) yield `has the image ${ImageId}, not ${model.image}`;
  if (!(InstanceType in model.weights)) yield `has the type ${InstanceType}, which the spec does not name`;
  if (model.restart?.instanceIds.includes(InstanceId)) yield "outlived restarted-at";
  const label = node?.metadata?.labels?.[TEST_LABEL];
  if (!node) yield "has no Node";
  else if (label !== model.label) yield `has the label ${label}, not ${model.label}`;
}

function* leftoversOnNode({ metadata = {}, spec = {} }: V1Node) {
  const { name, labels = {}, annotations = {} } = metadata;
  if (spec.unschedulable) yield `leaked cordon: ${name}`;
  for (const { key } of spec.taints ?? []) yield `leaked taint: ${key} on ${name}`;
  if (NO_SCALE_DOWN in annotations) yield `leaked autoscaler annotation: ${name}`;
  if ("node.kubernetes.io/exclude-from-external-load-balancers" in labels) yield `leaked load balancer label: ${name}`;
}
