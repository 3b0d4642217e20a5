import type { UndrainedNode } from "../../sandbox/machines";
import { Advice } from "../support/advice";
import { Aws } from "../support/aws";
import { Cluster } from "../support/cluster";
import { Controls } from "../support/controls";
import { Groups } from "../support/groups";
import { Operators } from "../support/operators";
import { SandboxProcess } from "../support/sandbox-process";
import { Workloads } from "../support/workloads";
import { DesiredRange } from "./desired-range";
import { Replicas } from "./replicas";
import { SHAPES, Subject } from "./subject";

const FLAGS = ["--enable-leader-election", "--settling-time", "5s", "--stack-retry-after", "3s"];

/** A sandbox with two replicas and a group of each shape, and the record of what was done to them. */
export class World {
  readonly sandbox = new SandboxProcess();
  readonly cluster = new Cluster(this.sandbox);
  readonly aws = new Aws(this.sandbox);
  readonly controls = new Controls(this.sandbox);
  readonly advice = new Advice(this.cluster);
  readonly operators = new Operators(this.sandbox, FLAGS);
  readonly replicas = new Replicas(this.operators);
  readonly groups = new Groups(this.cluster, this.operators);
  readonly subjects = Object.keys(SHAPES).map((name) => new Subject(name as Subject["name"]));
  readonly log: string[] = [];
  /** By instance id, with the time when each was first seen. */
  readonly undrained = new Map<string, UndrainedNode & { seenAt: number }>();
  readonly removedByAutoscaler = new Set<string>();
  private troubles: { what: string; until: number; end: () => Promise<string | void> }[] = [];

  async start() {
    await this.sandbox.start();
    await this.replicas.replenish();
    const workloads = new Workloads(this.cluster);
    await Promise.all(
      this.subjects.map(async (subject) => {
        const { status } = await this.groups.create(subject.name, subject.overrides);
        subject.awsName = status.activeScalingGroupName!;
        await workloads.deploy(subject.name);
      }),
    );
  }

  async stop() {
    this.aws.close();
    await this.operators.killAll();
    await this.sandbox.stop();
  }

  note(text: string) {
    this.log.push(`${new Date().toISOString()} ${text}`);
  }

  apply(subject: Subject) {
    return this.groups.apply(subject.name, subject.overrides);
  }

  /** A group's pods have nowhere else to go, so a budget that stays blocks the deletion until its drainTimeout. */
  async delete(subject: Subject, { keepBudget = false, comesBack = false } = {}) {
    if (keepBudget) subject.blockedDeletions.push({ at: Date.now() });
    else await this.setBudget(subject, "100%");
    subject.deletion = { comesBack };
    await this.groups.delete(subject.name);
  }

  /** `end` may give a remark for the log. */
  endLater(what: string, seconds: number, end: () => Promise<string | void>) {
    this.troubles.push({ what, until: Date.now() + seconds * 1000, end });
  }

  async endTroubles(dueBy = Infinity) {
    const due = this.troubles.filter(({ until }) => until <= dueBy);
    this.troubles = this.troubles.filter((trouble) => !due.includes(trouble));
    for (const { what, end } of due) this.note(`ended ${what} ${(await end()) ?? ""}`.trim());
  }

  /** Does what has come due between two steps. */
  async tend() {
    await this.endTroubles(Date.now());
    await this.replicas.replenish();
    for (const node of (await this.controls.report()).undrained) {
      if (!this.undrained.has(node.instanceId)) this.undrained.set(node.instanceId, { ...node, seenAt: Date.now() });
    }
    for (const subject of this.subjects) {
      if (subject.deletion?.comesBack && !(await this.groups.find(subject.name))) await this.recreate(subject);
    }
  }

  private async recreate(subject: Subject) {
    for (const deletion of subject.blockedDeletions) deletion.endedAt ??= Date.now();
    subject.deletion = undefined;
    subject.desired = new DesiredRange(subject.shape);
    await this.setBudget(subject, 1);
    await this.apply(subject);
    this.note(`${subject.name}: created again`);
  }

  private setBudget({ name }: Subject, maxUnavailable: number | string) {
    const path = `/apis/policy/v1/namespaces/default/poddisruptionbudgets/${name}`;
    return this.cluster.send("PATCH", path, { spec: { maxUnavailable } });
  }
}
