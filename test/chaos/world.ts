import { DEFAULT_BEHAVIOUR } from "../../sandbox/aws/behaviour";
import type { UndrainedNode } from "../../sandbox/machines";
import { Advice } from "../support/advice";
import { ApiProxy } from "../support/api-proxy";
import { Aws } from "../support/aws";
import { Cluster } from "../support/cluster";
import { Controls } from "../support/controls";
import { Groups } from "../support/groups";
import { Operators } from "../support/operators";
import { SandboxProcess } from "../support/sandbox-process";
import { Workloads } from "../support/workloads";
import { DesiredRange } from "./desired-range";
import { FleetPolicy, MAX_CONCURRENT_GROUPS } from "./fleet-policy";
import { FleetRecord } from "./fleet-record";
import type { Random } from "./random";
import type { Period } from "./drain-time";
import { Replicas } from "./replicas";
import { SHAPES, GroupModel } from "./group-model";
import { deployWorkload, strandedPods } from "./workloads";

const FLAGS = [
  "--enable-leader-election",
  "--settling-time",
  "5s",
  "--stack-retry-after",
  "3s",
  "--interruption-queue",
  "sandbox-interruptions",
];
const AUTOSCALER_SETTINGS = { backoffMs: 5_000, scaleDownUnneededMs: 5_000, scaleDownDelayAfterAddMs: 5_000 };
const SLOW_TIMING = { stackOperationMs: 3_000, reactMs: 700, launchMs: 2_000, nextZoneMs: 1_000, terminateMs: 2_000 };

/** A sandbox with two replicas, a policy and a group of each shape, and the record of what was done to them. */
export class World {
  readonly sandbox = new SandboxProcess();
  readonly cluster = new Cluster(this.sandbox);
  readonly aws = new Aws(this.sandbox);
  readonly controls = new Controls(this.sandbox);
  readonly advice = new Advice(this.cluster);
  readonly operators = new Operators(this.sandbox, FLAGS);
  readonly proxy = new ApiProxy(this.sandbox);
  readonly replicas = new Replicas(this.operators, this.proxy.env);
  readonly groups = new Groups(this.cluster, this.operators);
  readonly workloads = new Workloads(this.cluster);
  readonly models = Object.keys(SHAPES).map((name) => new GroupModel(name as GroupModel["name"]));
  readonly policy: FleetPolicy = new FleetPolicy(this);
  readonly fleetRecord: FleetRecord = new FleetRecord(this);
  readonly log: string[] = [];
  /** By instance id, with the time when each was first seen. */
  readonly undrained = new Map<string, UndrainedNode & { seenAt: number }>();
  /** By instance id: when AWS warned of the interruption, and when it took the instance. */
  readonly interrupted = new Map<string, Period>();
  /** When the operator could not hear of a warning, or could not act on one. */
  readonly outages: Period[] = [];
  readonly nodeWatchOutages: Period[] = [];
  readonly deadKubelets = new Set<string>();
  readonly underMaintenance = new Set<string>();
  readonly stranded = new Set<string>();
  readonly removedByAutoscaler = new Set<string>();
  private pendingReverts: { what: string; until: number; revert: () => Promise<string | void> }[] = [];

  async startSandbox() {
    await this.sandbox.start(["--autoscaler"]);
    await this.controls.send("PUT", "autoscaler", AUTOSCALER_SETTINGS);
  }

  async startFleet(random: Random) {
    await this.chooseAwsBehaviour(random);
    await this.proxy.start();
    await this.policy.create();
    this.fleetRecord.watch();
    await this.replicas.restartExited();
    await Promise.all(
      this.models.map(async (model) => {
        const { status } = await this.groups.create(model.name, model.overrides);
        model.scalingGroupName = status.activeScalingGroupName!;
        await deployWorkload(this, model);
      }),
    );
    this.record(await this.policy.publish());
    await this.changeMoreGroupsThanTheCap();
  }

  /** Random edits alone seldom make this many groups want a place at the same time. */
  private async changeMoreGroupsThanTheCap() {
    const models = this.models.filter(({ shape }) => shape.underPolicy).slice(-(MAX_CONCURRENT_GROUPS + 1));
    for (const model of models) model.label = "1";
    await Promise.all(models.map((model) => this.apply(model)));
    this.record(`${models.map(({ name }) => name).join(", ")}: label 1`);
  }

  /** Picks a reading of each undocumented behaviour, and whether AWS is fast or slow. */
  private async chooseAwsBehaviour(random: Random) {
    const switches = Object.fromEntries(Object.keys(DEFAULT_BEHAVIOUR).map((key) => [key, random.pick([true, false])]));
    const timing = random.pick([{}, SLOW_TIMING]);
    await Promise.all([this.controls.behaviour(switches), this.controls.timing(timing)]);
    this.record(`AWS behaves as ${JSON.stringify(switches)}, with the timing ${JSON.stringify(timing)}`);
  }

  async stop() {
    this.aws.close();
    await this.operators.killAll();
    this.proxy.stop();
    await this.sandbox.stop();
  }

  record(text: string) {
    this.log.push(`${new Date().toISOString()} ${text}`);
  }

  /** Records an outage that starts now. Call the result when it ends, with the time that the operator needs to recover. */
  startOutage() {
    const outage = { from: Date.now(), until: Infinity };
    this.outages.push(outage);
    return (recoveryMs: number) => void (outage.until = Date.now() + recoveryMs);
  }

  apply(model: GroupModel) {
    return this.groups.apply(model.name, model.overrides);
  }

  /**
   * A group's pods have nowhere else to go, so a budget that stays blocks the deletion until its drainTimeout. Even one
   * of 100% can: after an eviction that was cut off, Kubernetes counts the pod as disrupted for two minutes.
   */
  async delete(model: GroupModel, { keepBudget = false, recreate = false } = {}) {
    if (keepBudget) model.blockedDeletions.push({ at: Date.now() });
    else await this.workloads.removeBudget(model.name, { ignoreNotFound: true });
    model.deletion = { recreate };
    model.noteRemoval();
    await this.groups.delete(model.name);
  }

  /** Schedules the end of a fault or a temporary edit. `revert` may return a remark for the log. */
  revertAfter(what: string, seconds: number, revert: () => Promise<string | void>) {
    this.pendingReverts.push({ what, until: Date.now() + seconds * 1000, revert });
  }

  async revertDue(dueBy = Infinity) {
    const due = this.pendingReverts.filter(({ until }) => until <= dueBy);
    this.pendingReverts = this.pendingReverts.filter((pending) => !due.includes(pending));
    for (const { what, revert } of due) this.record(`ended ${what} ${(await revert()) ?? ""}`.trim());
  }

  /** Runs between two steps: reverts what is due, restarts replicas, records harm to pods and recreates groups. */
  async betweenSteps() {
    await this.revertDue(Date.now());
    await this.replicas.restartExited();
    await this.fleetRecord.readTemplateVersions();
    for (const node of (await this.controls.report()).undrained) {
      if (!this.undrained.has(node.instanceId)) this.undrained.set(node.instanceId, { ...node, seenAt: Date.now() });
    }
    const isStatefulLive = this.models.some(({ shape, deletion }) => shape.stateful && !deletion);
    for (const violation of isStatefulLive ? await strandedPods(this) : []) {
      if (!this.stranded.has(violation)) this.record(violation);
      this.stranded.add(violation);
    }
    for (const model of this.models) {
      if (model.deletion?.recreate && !(await this.groups.find(model.name))) await this.recreate(model);
    }
  }

  private async recreate(model: GroupModel) {
    for (const deletion of model.blockedDeletions) deletion.endedAt ??= Date.now();
    model.deletion = undefined;
    model.desired = new DesiredRange(model.shape);
    await this.workloads.restoreBudget(model.name);
    await this.apply(model);
    this.record(`${model.name}: created again`);
  }
}
