import { instanceIdOf } from "../support/cluster";
import { isConditionTrue } from "../support/groups";
import type { Action, ActionContext } from "./action";

/** The stateful group is left out, so that any harm to its pods is the operator's fault. */
function shuffledGroups({ world, random }: ActionContext) {
  return random.shuffle(world.models.filter(({ shape, deletion }) => !shape.stateful && !deletion));
}

function spotInterruption(weight: number, { withWarning }: { withWarning: boolean }): Action {
  return {
    weight,
    async run(context) {
      const { world, random } = context;
      for (const { name, scalingGroupName } of shuffledGroups(context)) {
        const instances = random.shuffle(await world.aws.instances(scalingGroupName));
        const id = instances.find(({ InstanceLifecycle }) => InstanceLifecycle === "spot")?.InstanceId;
        if (!id || world.interrupted.has(id)) continue;
        const warning = { noticeMs: random.between(10, 40) * 1000, eventLost: random.between(1, 3) === 1 };
        world.interrupted.set(id, { from: Date.now(), until: Date.now() + (withWarning ? warning.noticeMs : 0) });
        await world.controls.interrupt(id, withWarning ? warning : {});
        return `${name}: ${id} interrupted${withWarning ? ` with ${JSON.stringify(warning)}` : ""}`;
      }
      return undefined;
    },
  };
}

/** Picks an instance of a group at rest. In a rollout, a node that dies may rightly be taken for a failed change. */
function atRest(what: string, act: (context: ActionContext, instanceId: string) => Promise<unknown>): Action {
  return {
    weight: 1,
    slow: true,
    async run(context) {
      const { world, random } = context;
      for (const { name, scalingGroupName } of shuffledGroups(context)) {
        const group = await world.groups.find(name);
        const [instance] = random.shuffle(await world.aws.instances(scalingGroupName));
        if (!group || !isConditionTrue(group, "Ready") || group.status.waiting || !instance?.InstanceId) continue;
        // A group stays Ready while an instance that it has just gained is still booting.
        const hasJoined = (await world.cluster.nodes(name)).some((node) => instanceIdOf(node) === instance.InstanceId);
        if (!hasJoined) continue;
        await act(context, instance.InstanceId);
        return `${name}: ${instance.InstanceId} ${what}`;
      }
      return undefined;
    },
  };
}

const JUNK = ["{", "null", '{"source":"aws.ec2","detail":7}', "x".repeat(300_000)];

/** The nodes that nobody chose to lose, and the queue that tells of them. */
export const nodeLossActions: Action[] = [
  spotInterruption(1, { withWarning: false }),
  spotInterruption(3, { withWarning: true }),
  atRest("lost its kubelet", ({ world }, instanceId) => {
    world.deadKubelets.add(instanceId);
    return world.controls.node(instanceId, false);
  }),
  atRest("is scheduled for maintenance", ({ world }, instanceId) => {
    world.underMaintenance.add(instanceId);
    return world.controls.notice({ kind: "maintenance", instanceId });
  }),
  {
    weight: 1,
    async run({ world, random }) {
      await world.controls.notice({ kind: "raw", body: random.pick(JUNK) });
      await world.controls.notice({ kind: "maintenance", instanceId: "i-0123456789abcdef0" });
      return "malformed and foreign messages";
    },
  },
];
