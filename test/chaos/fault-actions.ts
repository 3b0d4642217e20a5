import type { Action, ActionContext } from "./action";
import { MAX_STALE_SECONDS } from "./desired-range";

type FaultRule = { kind: string; action?: string } & Record<string, unknown>;

const WRITES = [
  "TerminateInstanceInAutoScalingGroup",
  "SetDesiredCapacity",
  "UpdateStack",
  "CreateStack",
  "DeleteStack",
  "CompleteLifecycleAction",
  "SuspendProcesses",
  "ResumeProcesses",
];

/** The time for a call to time out, or for a backoff to end. */
const RECOVERY_MS = 10_000;
/** The time for the Lease to expire, and for another replica to fill its caches. */
const TAKEOVER_MS = 25_000;

/** Any other fault leaves the operator the queue or the poll, and must not hold up a drain. */
function canHideWarning({ kind, action }: FaultRule) {
  return (
    action === "DescribeAutoScalingGroups" || (action === undefined && !["resource", "batch-entry"].includes(kind))
  );
}

/** Injects a fault into the simulator for some seconds. */
function fault(weight: number, ruleFor: (context: ActionContext) => FaultRule): Action {
  return {
    weight,
    async run(context) {
      const { world, random } = context;
      const rule = ruleFor(context);
      const what = `fault ${JSON.stringify(rule)}`;
      const endOutage = canHideWarning(rule) ? world.startOutage() : undefined;
      const { remove, fired } = await world.controls.addFault({ ...rule, seed: random.between(1, 1_000_000) });
      world.revertAfter(what, random.between(4, 12), async () => {
        const times = await fired();
        await remove();
        endOutage?.(RECOVERY_MS);
        return `(fired ${times} times)`;
      });
      return what;
    },
  };
}

const slow = (action: Action): Action => ({ ...action, slow: true });

/** What goes wrong in AWS, in the cluster and with the operator itself. */
export const faultActions: Action[] = [
  fault(1, ({ random }) => ({ kind: "throttle", rate: random.pick([0.2, 0.5]) })),
  fault(1, ({ random }) => ({ kind: "5xx", action: "DescribeAutoScalingGroups", rate: random.pick([0.3, 0.6]) })),
  fault(1, ({ random }) => ({
    kind: "lost-reply",
    action: random.pick(["UpdateStack", "SetDesiredCapacity"]),
    times: 2,
  })),
  fault(2, ({ random }) => ({ kind: "resource", on: random.pick(["create", "update", "update", "delete"]), times: 1 })),
  slow(fault(1, ({ random }) => ({ kind: "5xx", status: random.pick([500, 503]), rate: 0.25 }))),
  slow(fault(1, () => ({ kind: "resource", on: "rollback", times: 1 }))),
  slow(
    fault(1, ({ random }) => ({
      kind: "hang",
      ...random.pick([{ rate: 0.1 }, { action: random.pick(WRITES) }]),
      times: 2,
    })),
  ),
  slow(fault(1, () => ({ kind: "lost-reply", rate: 0.3 }))),
  slow(fault(1, () => ({ kind: "lost-reply", action: "TerminateInstanceInAutoScalingGroup", times: 2 }))),
  slow(
    fault(2, ({ random }) => ({
      kind: "stale",
      ms: random.between(1, MAX_STALE_SECONDS) * 1000,
      rate: random.pick([0.3, 1]),
    })),
  ),
  slow(fault(1, () => ({ kind: "expired-token" }))),
  fault(1, ({ random }) =>
    random.pick([
      { kind: "5xx", action: "ReceiveMessage" },
      { kind: "lost-reply", action: "ReceiveMessage" },
      { kind: "batch-entry", rate: 0.5 },
    ]),
  ),
  slow({
    weight: 1,
    async run({ world, random }) {
      const state = random.pick(["failing", "silent"] as const);
      const what = `Node watch ${state}`;
      world.proxy.setWatch("nodes", state);
      const watchOutage = { from: Date.now(), until: Infinity };
      world.nodeWatchOutages.push(watchOutage);
      world.revertAfter(what, random.between(5, 25), async () => {
        world.proxy.setWatch("nodes", "working");
        watchOutage.until = Date.now() + RECOVERY_MS;
      });
      return what;
    },
  }),
  {
    weight: 2,
    async run({ world, model, random }) {
      const scalingGroup = model.scalingGroupName;
      const silent = random.pick([true, false]);
      const what = `${model.name}: ${silent ? "silent " : ""}spot shortage`;
      await world.controls.spot({ scalingGroup, available: false, silent });
      world.revertAfter(what, random.between(5, 25), async () => {
        await world.controls.spot({ scalingGroup, available: true });
      });
      return what;
    },
  },
  slow({
    weight: 2,
    async run({ world, model, random }) {
      const where = random.pick([{}, { instanceType: Object.keys(model.weights)[0] }, { zone: "us-west-2a" }]);
      const pool = { scalingGroup: model.scalingGroupName, ...where };
      const what = `${model.name}: on-demand shortage ${JSON.stringify(where)}`;
      await world.controls.onDemand({ ...pool, available: false });
      world.revertAfter(what, random.between(5, 25), async () => {
        await world.controls.onDemand({ ...pool, available: true });
      });
      return what;
    },
  }),
  slow({
    weight: 1,
    async run({ world }) {
      if (!(await world.replicas.killLeader())) return undefined;
      world.startOutage()(TAKEOVER_MS);
      return "leader killed";
    },
  }),
  slow({
    weight: 1,
    async run({ world }) {
      const endOutage = world.startOutage();
      await world.controls.restartApiServer();
      // The leader may lose its Lease meanwhile.
      endOutage(TAKEOVER_MS);
      return "API server restarted";
    },
  }),
];
