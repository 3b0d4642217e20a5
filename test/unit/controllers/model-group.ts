import { Command } from "commander";
import type { GroupStatus } from "../../../src/api/status";
import type { InstanceDetails } from "../../../src/aws/instances";
import type { ScalingInstance } from "../../../src/aws/scaling-groups";
import type { Stack } from "../../../src/aws/stacks";
import { settingsFrom, withSettingsFlags } from "../../../src/cli/settings-flags";
import type { StatusSummary } from "../../../src/group/conditions";
import { type Decision, decide, type DecisionInput } from "../../../src/controllers/decide";
import { summaryOf } from "../../../src/controllers/report";
import { toClusterNode } from "../../../src/kube/nodes";
import { scalingSettingsOf } from "../../../src/provisioners/cloudformation/template-input";
import { type Configuration, nodeHashOf } from "../../../src/provisioners/configuration";
import { stackNameOf } from "../../../src/provisioners/names";
import { unitsWanted } from "../../../src/capacity/spot-share";
import { withDeletedNodes } from "../../../src/disruption/repair/deleted-nodes";
import { withResizeConfirmed, withTerminationsConfirmed } from "../../../src/disruption/rollout/surge-accounting";
import { instancesOf } from "../../../src/group/instances";
import { withInterruptedAsTerminating } from "../../../src/interruptions/interrupted-instances";
import type { Notice } from "../../../src/interruptions/notice";
import { fixtures, type GroupOverrides } from "../../support/manifests";
import { cluster, configurationOf, manifestOf } from "../provisioners/blueprints";
import { ModelPods } from "./model-pods";

const identity = { clusterName: cluster.name, namespace: "default", name: "workers" };
const name = stackNameOf(identity);
const settings = settingsFrom(withSettingsFlags(new Command()).parse([], { from: "user" }).opts(), "us-west-2", "");

export interface Machine extends ScalingInstance, InstanceDetails {
  readonly image: string;
  lifecycleState: string;
  node: "absent" | "not Ready" | "Ready";
  nodeAnnotations?: Record<string, string>;
  /** Conditions that come before the Ready condition that `node` gives. */
  conditions?: { type: string; status: string; lastTransitionTime?: string; message?: string }[];
  cordoned?: boolean;
  deletedNode?: { name: string; at: number };
  taints?: { key: string; effect: string }[];
}

export const isNew = ({ image }: Machine) => image === fixtures.newerImage;
export const idsOf = ({ machines }: ModelGroup) => machines.map(({ id }) => id);

/** Runs all of `decide` against a model of AWS that is prompt and never stale, to test how the features work together. */
export class ModelGroup {
  now = Date.parse("2026-01-01T00:00:00Z");
  roundMs = 40_000;
  readonly pods = new ModelPods();
  machines: Machine[] = [];
  launched: Machine[] = [];
  status: GroupStatus = {};
  summary: StatusSummary = {};
  stalls: string[] = [];
  decision: Decision | undefined;
  nodeWatchProblem: string | undefined;
  rules: DecisionInput["rules"];
  stackOperations = 0;
  suspendedProcesses: string[] = [];
  /** Whether a drain is over in the round in which it starts. */
  drainsFinish = true;
  /** AWS's words, if it refuses this launch. */
  refusal: (machine: Machine) => string | undefined = () => undefined;
  joins: (machine: Machine) => boolean = () => true;
  private readonly notices = new Map<string, Notice>();
  private desired: number;
  private launches = 0;
  private failure: { at: number; message: string } | undefined;
  private readonly nodeHashes: Record<string, string> = {};
  private applied: { decision: Decision; at: number; version: string } | undefined;
  private updating: Decision | undefined;

  constructor(public spec: GroupOverrides) {
    this.desired = spec.minSize ?? 1;
    this.run(4);
    this.now += 3_600_000;
    this.launched = [];
  }

  configure(configuration: Record<string, unknown>) {
    this.spec = { ...this.spec, configuration: { ...this.spec.configuration, ...configuration } };
  }

  /** Sets desired capacity as an autoscaler would. The newest machines go. */
  scaleTo(desired: number) {
    this.desired = desired;
    this.machines = this.machines.slice(0, desired);
  }

  /** AWS warns of the machine's interruption, and the operator has it replaced. */
  interrupt(machine: Machine) {
    this.notices.set(machine.id, { kind: "interruption", instanceId: machine.id, deadline: this.now + 120_000 });
    machine.lifecycleState = "Terminating:Wait";
  }

  run(minutes: number, eachRound?: () => void) {
    const configuration = configurationOf(manifestOf(this.spec));
    for (const end = this.now + minutes * 60_000; this.now < end; this.now += this.roundMs) {
      this.machines = this.machines.filter(({ lifecycleState }) => lifecycleState === "InService");
      for (const machine of this.machines) if (machine.node === "absent" && this.joins(machine)) machine.node = "Ready";
      eachRound?.();
      this.launch();
      const { updating } = this;
      this.reconcile(configuration);
      if (updating) this.finishUpdate(updating);
    }
  }

  private finishUpdate(decision: Decision) {
    const version = String(Object.keys(this.nodeHashes).length + 1);
    this.nodeHashes[version] = nodeHashOf(decision.stack.templateInput.configuration);
    this.applied = { decision, at: this.now, version };
    this.updating = undefined;
  }

  /** On-demand first, and of the type and subnet that are listed last. */
  private launch() {
    if (!this.applied) return;
    const { capacityType, configuration } = this.applied.decision.stack.templateInput;
    const active = () => this.machines.filter(({ lifecycleState }) => lifecycleState === "InService");
    while (active().length < this.desired) {
      const machine: Machine = {
        id: `i-${this.launches++}`,
        lifecycleState: "InService",
        zone: "a",
        weight: 1,
        type: configuration.environment.instanceTypes.at(-1)!.type,
        subnetId: configuration.environment.subnets.at(-1)!,
        image: configuration.image.id,
        spot: active().filter(({ spot }) => !spot).length >= unitsWanted("on-demand", capacityType, this.desired),
        launchTemplate: { name, version: this.applied.version },
        launchedAt: this.now,
        profileArn: undefined,
        node: "absent",
      };
      const message = this.refusal(machine);
      this.failure = message === undefined ? undefined : { at: this.now, message };
      if (this.failure) return;
      this.machines.push(machine);
      this.launched.push(machine);
    }
  }

  private reconcile(configuration: Configuration): void {
    const validated = { identity, cluster, configuration };
    this.pods.schedule(this.machines, this.status);
    const pods = this.pods.read(this.machines, this.status);
    const { notices } = this;
    const inAws = this.observe();
    const observed = { ...inAws, ...withInterruptedAsTerminating(inAws, notices), notices };
    const input = { settings, validated, status: this.status, observed, pods, rules: this.rules, retaining: false };
    const decision = decide(input);
    const { statusAfterRejection } = decision.disruption;
    if (statusAfterRejection) {
      this.status = { ...this.status, ...statusAfterRejection };
      return this.reconcile(configuration);
    }
    if (decision.stack.step.operation) this.stackOperations += 1;
    if (decision.stack.step.operation) this.updating ??= decision;
    let { rollout } = decision.status;
    const { action } = decision.disruption.step;
    if (action.kind === "resize") [this.desired, rollout] = [action.desired, withResizeConfirmed(rollout!, this.now)];
    for (const { instanceId, decrement } of action.kind === "terminate" ? action.terminations : []) {
      this.machines.find(({ id }) => id === instanceId)!.lifecycleState = "Terminating";
      if (decrement) this.desired -= 1;
      rollout = withTerminationsConfirmed(rollout!, [instanceId], this.now);
    }
    const drains = rollout?.departures
      .filter(({ instanceId }) => decision.disruption.requests.has(instanceId))
      .map(({ instanceId, since }) => ({ instanceId, since, node: "", drained: this.drainsFinish }));
    this.status = { ...this.status, ...decision.status, rollout, drains };
    this.decision = decision;
    this.summary = summaryOf(input, decision, this.status, {});
    if (this.summary.stall) this.stalls.push(this.summary.stall.message);
    if (decision.requeueAt === this.now || decision.requeueAt === this.now + 1) this.reconcile(configuration);
  }

  private observe(): DecisionInput["observed"] {
    const { now, applied, desired, machines } = this;
    const stack: Stack | undefined = applied && {
      id: name,
      name,
      status: this.updating ? "UPDATE_IN_PROGRESS" : "UPDATE_COMPLETE",
      statusReason: undefined,
      description: JSON.parse(applied.decision.stack.template.body).Description,
      updatedAt: this.updating ? now : applied.at,
      tags: {},
      outputs: { LaunchTemplateVersion: applied.version },
    };
    const group = applied && {
      ...scalingSettingsOf(applied.decision.stack.templateInput, applied.version),
      ...{ name, desired, instances: machines, zones: [], suspendedProcesses: this.suspendedProcesses, tags: {} },
    };
    const machineOf = (id: string) => machines.find((machine) => machine.id === id)!;
    const nodeOf = (id: string) =>
      toClusterNode({
        metadata: { name: id, annotations: machineOf(id).nodeAnnotations },
        spec: {
          unschedulable: machineOf(id).cordoned ?? this.status.drains?.some(({ instanceId }) => instanceId === id),
          taints: machineOf(id).taints,
        },
        status: {
          conditions: [
            ...(machineOf(id).conditions ?? []),
            { type: "Ready", status: machineOf(id).node === "Ready" ? "True" : "False", message: "runtime is down" },
          ],
        },
      });
    const instances = instancesOf(group, machineOf, (id) => (machineOf(id).node === "absent" ? undefined : nodeOf(id)));
    const watchedDeletionOf = (id: string) => machineOf(id).deletedNode;
    return {
      now,
      nodeWatchProblem: this.nodeWatchProblem,
      name,
      stack,
      stackChangedAt: applied?.at ?? 0,
      scalingGroup: group,
      snapshot: group && { group, details: new Map(), readAt: now, settingsSince: 0 },
      instances: withDeletedNodes(instances, {
        now,
        status: this.status,
        nodeReadyTimeoutMs: 600_000,
        watchedDeletionOf,
      }),
      nodeHashes: { ...this.nodeHashes },
      launchFailure: this.failure && this.failure.at >= (stack?.updatedAt ?? 0) ? this.failure : undefined,
      recommendations: { current: undefined, ignored: [] },
      workloads: new Map(machines.map(({ id }) => [id, { pods: 1 }])),
      zoneLaunches: { failures: new Map() },
      stackFailure: undefined,
      nextLaunchCheckAt: undefined,
      lastDirectFallbackAt: undefined,
      lastDriftRepair: undefined,
    };
  }
}
