import {
  type AutoScalingGroup,
  SetDesiredCapacityCommand,
  TerminateInstanceInAutoScalingGroupCommand,
} from "@aws-sdk/client-auto-scaling";
import { instanceIdOf } from "../support/cluster";
import { isConditionTrue } from "../support/groups";
import type { Action, ActionContext } from "./action";

export const NO_SCALE_DOWN = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

type Scale = (
  context: ActionContext,
  group: AutoScalingGroup,
) => Promise<{ capacity: number; how: string } | undefined>;

function scaling(weight: number, scale: Scale): Action {
  return {
    weight,
    async run(context) {
      const { world, model } = context;
      if (model.shape.stateful || model.shape.autoscaled) return undefined;
      const wasReady = isConditionTrue(await world.groups.get(model.name), "Ready");
      const group = await world.aws.scalingGroup(model.scalingGroupName);
      const at = Date.now();
      const scaled = group && (await scale(context, group).catch(ignoreValidationError));
      if (!scaled) return undefined;
      const atRest = wasReady && !(await hasOpenRollout(context));
      model.desired.scaled(scaled.capacity, { from: group.DesiredCapacity!, at, atRest, surge: model.largestSurge });
      const move = `${group.DesiredCapacity} to ${scaled.capacity}`;
      return `${model.name}: scaled from ${move} ${scaled.how}${atRest ? ", at rest" : ""}`;
    },
  };
}

async function hasOpenRollout({ world, model }: ActionContext) {
  const { rollout } = (await world.groups.get(model.name)).status;
  return rollout !== undefined && !rollout.finished;
}

/** AWS rejects the call if the scaling group changed between our read and our write. */
function ignoreValidationError(error: Error) {
  if (error.name !== "ValidationError") throw error;
  return undefined;
}

async function setDesired({ world, model }: ActionContext, group: AutoScalingGroup, wanted: number) {
  const capacity = Math.max(group.MinSize!, Math.min(group.MaxSize!, wanted));
  if (capacity === group.DesiredCapacity) return undefined;
  const input = { AutoScalingGroupName: model.scalingGroupName, DesiredCapacity: capacity };
  await world.aws.autoScaling.send(new SetDesiredCapacityCommand(input));
  return { capacity, how: "by desired capacity" };
}

/** The calls that cluster-autoscaler makes. It would drain a node first, but here the operator's hook has to. */
export const autoscalerActions: Action[] = [
  scaling(4, (context, group) => setDesired(context, group, group.DesiredCapacity! + context.random.between(1, 2))),
  scaling(1, (context, group) => setDesired(context, group, group.DesiredCapacity! - 1)),
  scaling(3, async (context, group) => {
    const { world, model, random } = context;
    // Terminating a chosen instance would skew the spot share until AWS next scales, and the checks expect it exactly.
    if (model.shape.mixed?.spotRatio) return setDesired(context, group, group.DesiredCapacity! - 1);
    const removable = (await world.cluster.nodes(model.name))
      .filter(({ metadata, spec }) => !metadata?.annotations?.[NO_SCALE_DOWN] && !spec?.unschedulable)
      .map(instanceIdOf);
    const InstanceId = random
      .shuffle(group.Instances ?? [])
      .find((one) => one.LifecycleState === "InService" && removable.includes(one.InstanceId!))?.InstanceId;
    if (!InstanceId) return undefined;
    const input = { InstanceId, ShouldDecrementDesiredCapacity: true };
    await world.aws.autoScaling.send(new TerminateInstanceInAutoScalingGroupCommand(input));
    world.removedByAutoscaler.add(InstanceId);
    const capacity = (await world.aws.scalingGroup(model.scalingGroupName))?.DesiredCapacity;
    return capacity === undefined ? undefined : { capacity, how: `by terminating ${InstanceId}` };
  }),
];
