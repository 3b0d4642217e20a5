import { DescribeStacksCommand } from "@aws-sdk/client-cloudformation";
import { DescribeLaunchTemplatesCommand } from "@aws-sdk/client-ec2";
import { ListAccessEntriesCommand } from "@aws-sdk/client-eks";
import { AUTOSCALER_ACCESS_KEY } from "../../sandbox/autoscaler/settings";
import type { Call } from "../support/controls";
import { unexpectedDenials } from "../support/denials";
import { fixtures } from "../support/manifests";
import { hadTimeToDrain } from "./drain-time";
import { groupViolations } from "./group-checks";
import { DRAIN_TIMEOUT_MS } from "./group-model";
import { policyViolations } from "./policy-checks";
import { unfinishedJobs } from "./workloads";
import type { World } from "./world";

/**
 * The operator checks that an instance has no Node, and then completes its hook or deletes its stack. Nothing can hold
 * that call for a node that joins in between, or afterwards.
 */
const NODE_CHECK_MS = 1_000;

/** Violations in the current state, which the operator may still fix. */
export async function stateViolations(world: World) {
  const violations = [...(await leaks(world)), ...(await unfinishedJobs(world))];
  const calls = await world.controls.calls();
  for (const model of world.models) {
    for await (const violation of groupViolations(world, model, calls)) violations.push(`${model.name}: ${violation}`);
  }
  return violations;
}

/** Violations during the run, which nothing can undo. */
export async function historyViolations(world: World) {
  return [
    ...(await undrainedWithoutCause(world)),
    ...world.stranded,
    ...(await policyViolations(world)),
    ...(await unexpectedDenials(world.controls)),
    ...(await terminatedTwice(world)),
    ...world.replicas.crashes.map((crash) => `crashed: ${crash}`),
  ];
}

async function leaks({ aws, models }: World) {
  const { Stacks = [] } = await aws.cloudFormation.send(new DescribeStacksCommand({}));
  const { LaunchTemplates = [] } = await aws.ec2.send(new DescribeLaunchTemplatesCommand({}));
  const { accessEntries = [] } = await aws.eks.send(new ListAccessEntriesCommand({ clusterName: fixtures.cluster }));
  const found = {
    stack: Stacks.map(({ StackName }) => StackName!),
    "launch template": LaunchTemplates.map(({ LaunchTemplateName }) => LaunchTemplateName!),
    "access entry": accessEntries,
  };
  const live = models.filter(({ deletion }) => !deletion);
  return Object.entries(found).flatMap(([kind, names]) => {
    const owned = live.map((model) => names.find((name) => name.includes(`-default-${model.name}-`)));
    return names.filter((name) => !owned.includes(name)).map((name) => `leaked ${kind}: ${name}`);
  });
}

async function undrainedWithoutCause(world: World) {
  const { undrained, models, controls, deadKubelets, interrupted } = world;
  const stackCalls = (await controls.calls()).filter(
    ({ action, outcome }) => /^(Create|Delete)Stack$/.test(action) && ["ok", "lost-reply"].includes(outcome),
  );
  return [...undrained.values()].flatMap((node) => {
    const { instanceId, scalingGroupName, cause, pods, joinedAt, shutDownAt, seenAt } = node;
    const noticedBy = joinedAt + NODE_CHECK_MS;
    const lastCall = stackCalls.findLast(({ at, subject }) => at <= noticedBy && subject?.includes(scalingGroupName));
    const hookWasCompleted = cause !== "interruption" && cause !== "hook-timeout";
    const joinedTooLate =
      cause === "group-deleted" ? lastCall?.action === "DeleteStack" : hookWasCompleted && shutDownAt <= noticedBy;
    if (joinedTooLate) return [];
    const model = models.find((model) => model.scalingGroupName === scalingGroupName);
    const timedOut = model?.blockedDeletions.some(
      ({ at, endedAt = Infinity }) => seenAt >= at + DRAIN_TIMEOUT_MS && seenAt <= endedAt,
    );
    const notice = interrupted.get(instanceId);
    const hadNoTime = cause === "interruption" && notice && !hadTimeToDrain(notice, joinedAt, world);
    if (hadNoTime || deadKubelets.has(instanceId) || timedOut) return [];
    const when = `at ${new Date(shutDownAt).toISOString()}, ${shutDownAt - joinedAt} ms after it joined`;
    return [`${model?.name}: undrained: ${instanceId} went by ${cause} with ${pods.join(", ")} ${when}`];
  });
}

/** The autoscaler and the operator may pick one instance at the same time. Only the operator's own repeats count. */
async function terminatedTwice({ controls, removedByAutoscaler }: World) {
  const calls = (await controls.calls()).filter(
    ({ action, outcome }) => action === "TerminateInstanceInAutoScalingGroup" && ["ok", "lost-reply"].includes(outcome),
  );
  const byModel = (await controls.send<Call[]>("GET", "calls")).filter(
    ({ accessKeyId }) => accessKeyId === AUTOSCALER_ACCESS_KEY,
  );
  const pickedByAutoscaler = new Set([...removedByAutoscaler, ...byModel.map(({ subject }) => subject)]);
  return (await controls.report()).terminatedTwice
    .filter((id) => !pickedByAutoscaler.has(id) || calls.filter((call) => call.subject === id).length > 1)
    .map((id) => `terminated twice: ${id}`);
}
