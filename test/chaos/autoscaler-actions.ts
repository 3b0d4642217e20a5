import {
  type AutoScalingGroup,
  SetDesiredCapacityCommand,
  TerminateInstanceInAutoScalingGroupCommand,
} from "@aws-sdk/client-auto-scaling";
import { instanceIdOf } from "../support/cluster";
import { holds } from "../support/groups";
import type { Action, Turn } from "./action";

export const NO_SCALE_DOWN = "cluster-autoscaler.kubernetes.io/scale-down-disabled";

type Scale = (turn: Turn, group: AutoScalingGroup) => Promise<{ figure: number; how: string } | undefined>;

function scaling(copies: number, scale: Scale): Action {
  return {
    copies,
    async run(turn) {
      const { world, subject } = turn;
      const wasReady = holds(await world.groups.get(subject.name), "Ready");
      const group = await world.aws.scalingGroup(subject.awsName);
      const scaled = group && (await scale(turn, group).catch(unlessRefused));
      if (!scaled) return undefined;
      const atRest = wasReady && !(await hasOpenRollout(turn));
      subject.desired.scaled(scaled.figure, { atRest, surge: subject.largestSurge });
      const move = `${group.DesiredCapacity} to ${scaled.figure}`;
      return `${subject.name}: scaled from ${move} ${scaled.how}${atRest ? ", at rest" : ""}`;
    },
  };
}

async function hasOpenRollout({ world, subject }: Turn) {
  const { rollout } = (await world.groups.get(subject.name)).status;
  return rollout !== undefined && !rollout.finished;
}

/** The group may change between the read and the write. */
function unlessRefused(error: Error) {
  if (error.name !== "ValidationError") throw error;
  return undefined;
}

async function setDesired({ world, subject }: Turn, group: AutoScalingGroup, wanted: number) {
  const figure = Math.max(group.MinSize!, Math.min(group.MaxSize!, wanted));
  if (figure === group.DesiredCapacity) return undefined;
  const input = { AutoScalingGroupName: subject.awsName, DesiredCapacity: figure };
  await world.aws.autoScaling.send(new SetDesiredCapacityCommand(input));
  return { figure, how: "by desired capacity" };
}

/** Cluster-autoscaler's calls. It would drain a node first; here that is left to the operator's hook. */
export const autoscalerActions: Action[] = [
  scaling(4, (turn, group) => setDesired(turn, group, group.DesiredCapacity! + turn.random.between(1, 2))),
  scaling(1, (turn, group) => setDesired(turn, group, group.DesiredCapacity! - 1)),
  scaling(3, async (turn, group) => {
    const { world, subject, random } = turn;
    // Naming the instance would tilt a split share until AWS next scales, and the share is checked exactly.
    if (subject.shape.mixed?.spotRatio) return setDesired(turn, group, group.DesiredCapacity! - 1);
    const removable = (await world.cluster.nodes(subject.name))
      .filter(({ metadata, spec }) => !metadata?.annotations?.[NO_SCALE_DOWN] && !spec?.unschedulable)
      .map(instanceIdOf);
    const InstanceId = random
      .shuffle(group.Instances ?? [])
      .find((one) => one.LifecycleState === "InService" && removable.includes(one.InstanceId!))?.InstanceId;
    if (!InstanceId) return undefined;
    const input = { InstanceId, ShouldDecrementDesiredCapacity: true };
    await world.aws.autoScaling.send(new TerminateInstanceInAutoScalingGroupCommand(input));
    world.removedByAutoscaler.add(InstanceId);
    const figure = (await world.aws.scalingGroup(subject.awsName))?.DesiredCapacity;
    return figure === undefined ? undefined : { figure, how: `by terminating ${InstanceId}` };
  }),
];
