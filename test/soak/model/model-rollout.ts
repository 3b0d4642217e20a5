import type { Amount, Strategy } from "../../../src/api/group-spec";
import type { Termination, Rollout } from "../../../src/api/status";
import { phaseOf } from "../../../src/aws/instances";
import {
  withLaunchConfirmed,
  withTerminationsFailed,
  withResizeConfirmed,
  withTerminationsConfirmed,
} from "../../../src/disruption/rollout/surge-accounting";
import { isRolling, nextRolloutStep, type RolloutView } from "../../../src/disruption/rollout/next-step";
import { checkStatus } from "../../../src/recovery/check-status";
import { type StuckNode, type ZoneFailure, zoneSurgeLimit } from "../../../src/disruption/zones/zone-plan";
import { rebuildRollout } from "../../../src/recovery/rollout";
import { formatState, parseState, stateToRecord } from "../../../src/recovery/state-tag";
import { configurationOf, manifestOf } from "../../unit/provisioners/blueprints";
import { type Machine, ModelGroup, type Snapshot, type Settings, unitsOf, type Zones } from "./model-aws";
import { ModelPods, type PodKind } from "./model-pods";

export interface Setup {
  readonly desired: number;
  readonly minSize: number;
  readonly maxSize: number;
  readonly weights: readonly number[];
  readonly strategy: Strategy;
  readonly zones?: Zones & { readonly canChoose: boolean; readonly hasWarmPool?: boolean };
  /** What runs on each of the first nodes. The others have ordinary pods. */
  readonly pods?: readonly PodKind[];
}

/** A kill before the call looks like a lost request, and one after it like a lost reply. */
export type Fate = "answered" | "throttled" | "lost request" | "lost reply" | "killed before storing";

export type Upset =
  | { readonly kind: "scale" | "interrupt" | "min" | "max"; readonly size: number }
  | {
      readonly kind:
        "good image" | "bad image" | "lock" | "shortage" | "lost status" | "corrupt status" | "silent watch";
    };

export type Activity = "stack" | "launch" | "proceed" | "boot" | "scale in" | "drain";

export interface Round {
  readonly afterMs: number;
  readonly upset: Upset | undefined;
  /** What makes no progress in this round. */
  readonly slow: readonly Activity[];
  readonly staleMs: number;
  readonly fate: Fate;
}

const CALM: Round = { afterMs: 10_000, upset: undefined, slow: [], staleMs: 0, fate: "answered" };
const ONE_ZONE = { names: ["a"], canChoose: false };
const ANY_CONFIGURATION = configurationOf(manifestOf({}));
const ANY_METADATA = { namespace: "default", name: "workers", uid: "", resourceVersion: "1", generation: 1 };
const MOST_CALM_ROUNDS = 600;

/** Bad images have negative numbers. */
const isBad = (image: number) => image < 0;

/** A rollout with all that surrounds it. It throws as soon as the operator breaks a promise. */
export class ModelRollout {
  readonly group: ModelGroup;
  readonly terminations: Machine[] = [];
  readonly trace: string[] = [];
  readonly pods: ModelPods;
  spec: Settings;
  stuck: StuckNode | undefined;
  highestDesired = 0;
  rollout: Rollout | undefined;
  /** The scaling group's state tag, which outlives the status. */
  private tag = "";
  private lowestIfStatusIsLost = Infinity;
  private locked = false;
  private shortage = false;
  private lastGood = 0;
  private images = 0;
  /** The nodes that were being drained when status was last lost. */
  private cordonedIds: string[] = [];
  private readonly zoneFailures = new Map<string, ZoneFailure>();
  private updatingTo: Settings | undefined;
  private readonly joined: Set<string>;
  /** The Nodes that the operator knows of, while its watch delivers nothing. */
  private lastDelivered: ReadonlySet<string> | undefined;
  private drained = new Set<string>();

  constructor(private readonly setup: Setup) {
    this.spec = { image: 0, minSize: setup.minSize, maxSize: setup.maxSize };
    this.group = new ModelGroup(this.spec, setup.desired, setup.weights, this.zones);
    this.pods = new ModelPods(this.group.machines, setup.pods ?? []);
    this.joined = new Set(this.group.machines.map(({ id }) => id));
    this.group.now += 3_600_000;
  }

  private get zones() {
    return this.setup.zones ?? ONE_ZONE;
  }

  play({ afterMs, upset, slow, staleMs, fate }: Round) {
    const { group } = this;
    group.now += afterMs;
    if (upset) this.suffer(upset);
    const activities: Record<Activity, () => void> = {
      stack: () => this.finishUpdate(),
      boot: () => {
        for (const { id, image, state } of group.machines)
          if (state === "InService" && !isBad(image)) this.joined.add(id);
      },
      proceed: () => group.proceed(),
      launch: () => this.shortage || group.launch(),
      "scale in": () => group.scaleIn(),
      drain: () => this.drain(),
    };
    for (const [name, happen] of Object.entries(activities)) if (!slow.includes(name as Activity)) happen();
    group.now += 1;
    this.reconcile(group.read(staleMs), fate);
    this.highestDesired = Math.max(this.highestDesired, group.desired);
  }

  playCalmly(rounds: number) {
    for (let round = 0; round < rounds; round++) this.play(CALM);
  }

  /** Lifts every obstacle, and plays until nothing moves any more. */
  finish() {
    this.locked = this.shortage = false;
    this.lastDelivered = undefined;
    this.group.zoneWithoutCapacity = undefined;
    this.pods.unblock();
    for (let round = 0, quiet = 0; quiet < 8; round++) {
      this.demand(round < MOST_CALM_ROUNDS, "the rollout never ends");
      this.play(CALM);
      const done = this.group.machines.every(({ id, image }) => image === this.spec.image && this.joined.has(id));
      quiet = done && !isRolling(this.rollout) && !this.updatingTo ? quiet + 1 : 0;
    }
    const { desired, figure, settings } = this.group;
    this.demand(settings.maxSize === this.spec.maxSize, "headroom is left in the stack");
    this.demand(desired >= Math.min(figure.low, settings.maxSize), `desired capacity ends below ${figure.low}`);
    this.demand(desired <= figure.high, `desired capacity ends above ${figure.high}`);
  }

  suffer(upset: Upset) {
    const { group, spec } = this;
    this.trace.push(JSON.stringify(upset));
    if (upset.kind === "lock") this.locked = !this.locked;
    if (upset.kind === "lost status") this.loseStatus();
    if (upset.kind === "corrupt status") this.corruptStatus();
    if (upset.kind === "silent watch") this.lastDelivered = this.lastDelivered ? undefined : new Set(this.joined);
    if (upset.kind === "shortage") this.shortage = !this.shortage;
    if (upset.kind === "good image") this.spec = { ...spec, image: ++this.images };
    if (upset.kind === "bad image") this.spec = { ...spec, image: -++this.images };
    if (upset.kind === "scale") {
      group.scale(upset.size, this.outstanding());
      this.lowestIfStatusIsLost = group.desired - this.taggedSurge();
    }
    if (upset.kind === "min") this.spec = { ...spec, minSize: Math.min(upset.size, spec.maxSize) };
    if (upset.kind === "max") this.spec = { ...spec, maxSize: Math.max(upset.size, spec.minSize) };
    const victim = upset.kind === "interrupt" && group.active[upset.size % group.active.length];
    if (victim) group.lose(victim);
    // What lies above the spec's maximum, or the one that the stack is about to set, is nobody's to keep.
    const low = Math.min(group.figure.low, this.spec.maxSize, this.updatingTo?.maxSize ?? Infinity);
    group.figure = { ...group.figure, low };
  }

  /** The tag is lowered only after a decrement. With no status, a scale-out in between cannot be told from surge. */
  private loseStatus() {
    if (this.rollout) this.cordonedIds = this.chosenIds();
    this.rollout = undefined;
    this.group.figure = { ...this.group.figure, low: Math.min(this.group.figure.low, this.lowestIfStatusIsLost) };
  }

  private corruptStatus() {
    const status = { rollout: this.rollout && { ...this.rollout, changedAt: "yesterday" } };
    this.loseStatus();
    this.rollout = checkStatus({ metadata: ANY_METADATA, status }).status.rollout;
  }

  private seesNode(id: string) {
    return (this.lastDelivered ?? this.joined).has(id);
  }

  private taggedSurge() {
    return parseState(this.tag).rollout?.surge ?? 0;
  }

  private outstanding() {
    const { base = 0, surge = 0, unconfirmed = 0, resizingTo = 0 } = this.rollout ?? { surge: this.taggedSurge() };
    return Math.max(surge + unconfirmed, resizingTo - base, this.group.desired - this.spec.maxSize);
  }

  private drain() {
    const chosenIds = this.chosenIds();
    const ready = this.group.active.filter((machine) => this.isReady(machine) && !chosenIds.includes(machine.id));
    const newNodes = ready.filter(({ image }) => image === this.spec.image);
    this.drained = new Set(chosenIds.filter((id) => this.seesNode(id) && this.pods.evict(id)));
    this.pods.schedule([...newNodes, ...ready], this.group.active);
  }

  private chosenIds() {
    return this.rollout?.departures.map(({ instanceId }) => instanceId) ?? [];
  }

  private template(): Settings {
    return { ...this.spec, maxSize: this.spec.maxSize + (this.rollout?.headroom ?? 0) };
  }

  private stackHoldsTemplate() {
    return !this.updatingTo && JSON.stringify(this.group.settings) === JSON.stringify(this.template());
  }

  private finishUpdate() {
    if (this.updatingTo) this.group.apply(this.updatingTo);
    this.updatingTo = undefined;
  }

  private isReady({ id, state }: Machine) {
    return state === "InService" && this.joined.has(id);
  }

  private isOverdue({ launchedAt }: Machine) {
    return this.group.now - launchedAt >= this.setup.strategy.nodeReadyTimeoutMs;
  }

  private viewOf(snapshot: Snapshot): RolloutView {
    const instances = snapshot.machines.map((machine) => ({
      ...machine,
      phase: phaseOf(machine.state),
      needsReplacement: machine.image !== this.spec.image,
      joined: this.seesNode(machine.id),
      ready: this.seesNode(machine.id) && this.isReady(machine),
      overdue: this.isOverdue(machine),
      drained: this.drained.has(machine.id),
      workload: this.pods.workloadOf(machine.id),
      doNotDisrupt: this.pods.kindOn(machine.id) === "protected",
      blocked: this.chosenIds().includes(machine.id) && this.pods.blocks(machine.id),
    }));
    const active = instances.filter(({ phase }) => phase !== "terminating");
    return {
      now: this.group.now,
      readAt: this.group.now,
      desired: snapshot.desired,
      minSize: snapshot.settings.minSize,
      maxSize: this.spec.maxSize,
      liveMaxSize: snapshot.settings.maxSize,
      strategy: this.setup.strategy,
      zones: { ...this.zones, failures: this.zoneFailures },
      stopped: this.locked,
      launchesOnHold: !this.stackHoldsTemplate() || snapshot.settings !== this.group.settings,
      launchesFailing: this.shortage && unitsOf(snapshot.machines) === unitsOf(this.group.machines),
      needsCanary:
        !active.some((one) => !one.needsReplacement && one.ready) &&
        active.some((one) => one.needsReplacement && one.joined),
      instances,
    };
  }

  private reconcile(snapshot: Snapshot, fate: Fate) {
    if (fate === "killed before storing") return;
    const current = snapshot.machines.filter(({ image }) => image === this.spec.image);
    if (current.some((machine) => this.isReady(machine))) this.lastGood = this.spec.image;
    if (isBad(this.spec.image) && current.some((machine) => this.isOverdue(machine))) {
      this.spec = { ...this.spec, image: this.lastGood };
    }
    const view = this.viewOf(snapshot);
    const recorded = parseState(this.tag);
    const draining = view.instances.filter(({ id, phase }) => phase === "in-service" && this.cordonedIds.includes(id));
    if (!this.rollout && recorded.rollout) this.rollout = rebuildRollout(recorded.rollout, { ...view, draining });
    const { rollout, action, stuck } = nextRolloutStep(view, this.rollout);
    this.checkChoice(view, rollout);
    this.stuck = stuck;
    // A list of Nodes comes before any instance is terminated for having none, and ends the reconcile if it has one.
    const terminatingIds = action.kind === "terminate" ? action.terminations.map(({ instanceId }) => instanceId) : [];
    if (terminatingIds.some((id) => this.joined.has(id) && !this.seesNode(id))) return;
    this.tag = formatState(stateToRecord({ rollout }, ANY_CONFIGURATION, this.group.now));
    this.rollout = rollout && (JSON.parse(JSON.stringify(rollout)) as Rollout);
    this.drained = new Set(this.chosenIds().filter((id) => this.drained.has(id)));
    this.note(snapshot, `${action.kind} ${fate}`);

    if (action.kind === "resize") this.resize(action.desired, snapshot, fate);
    if (action.kind === "launch") this.launchIn(action.zone, action.count, snapshot, fate);
    if (action.kind === "terminate")
      for (const termination of action.terminations) this.terminate(termination, snapshot, fate);
    if (!this.updatingTo && !this.stackHoldsTemplate()) this.updatingTo = this.template();
  }

  private checkChoice({ instances }: RolloutView, rollout: Rollout | undefined) {
    const chosenIds = rollout?.departures.map(({ instanceId }) => instanceId) ?? [];
    const newlyChosen = instances.filter(({ id }) => chosenIds.includes(id) && !this.chosenIds().includes(id));
    for (const { id, zone, needsReplacement } of newlyChosen.filter(({ workload }) => workload?.zoneBoundPod)) {
      const staying = instances.filter((other) => other.zone === zone && other.ready && !chosenIds.includes(other.id));
      const isReplacement = needsReplacement && !this.locked;
      const hasRoom = staying.some((other) => !isReplacement || !other.needsReplacement);
      this.demand(hasRoom || rollout!.base === 0, `${id} is drained with no node for its pod in zone ${zone}`);
    }
  }

  private launchIn(zone: string, count: number, snapshot: Snapshot, fate: Fate) {
    const { group } = this;
    if (fate === "throttled" || fate === "lost request") return;
    const launched = this.shortage ? 0 : group.launchIn(zone, count);
    // The launch comes on top of a figure that the read did not show, and without a reply it passes for part of it.
    if (snapshot.upsets !== group.upsets) {
      group.concedeRace(snapshot);
      if (fate === "lost reply") group.figure = { ...group.figure, high: group.figure.high + count };
    }
    if (fate === "lost reply") return;
    if (launched === 0) this.zoneFailures.set(zone, { at: group.now, message: "No capacity." });
    else this.zoneFailures.delete(zone);
    this.rollout = withLaunchConfirmed(this.rollout!, launched ?? 0, group.now);
  }

  private resize(desired: number, snapshot: Snapshot, fate: Fate) {
    const { group } = this;
    if (snapshot.upsets !== group.upsets) group.concedeRace(snapshot);
    if (fate === "throttled" || fate === "lost request") return;
    const before = group.desired;
    if (!group.setDesired(desired)) return;
    if (fate === "answered") this.rollout = withResizeConfirmed(this.rollout!, group.now);

    const { maxSurge } = this.setup.strategy;
    const strategySurge =
      maxSurge.value === 0 ? 0 : Math.max(this.amount(maxSurge, group.figure.high, Math.ceil), ...this.setup.weights);
    const { names } = this.zones;
    const heaviest = Math.max(...this.setup.weights);
    const zoneLimit = zoneSurgeLimit(strategySurge, this.rollout!.base, names.length, heaviest);
    const oldUnits = unitsOf(snapshot.machines.filter(({ image }) => image !== this.spec.image));
    const oldSurge = Math.max(0, oldUnits - this.rollout!.base);
    const allowed = this.setup.pods?.includes("zone-bound") ? oldSurge + zoneLimit : strategySurge;
    this.demand(desired <= before || desired - group.figure.high <= allowed, "the surge exceeds maxSurge");
    const unready = group.active.some((machine) => !this.isReady(machine));
    const leavesAwsToPick =
      desired < before && group.active.some(({ weight }) => unitsOf(group.active) - weight >= desired);
    this.demand(!(leavesAwsToPick && unready) || snapshot.upsets !== group.upsets, "AWS may pick a Ready node to end");
  }

  private terminate({ instanceId, decrement = false }: Termination, snapshot: Snapshot, fate: Fate) {
    const { group } = this;
    if (fate === "lost request") return;
    this.demand(!this.terminations.some(({ id }) => id === instanceId), `${instanceId} is terminated twice`);
    this.demand(!this.joined.has(instanceId) || this.drained.has(instanceId), `${instanceId} dies undrained`);
    const machine = group.machines.find(({ id }) => id === instanceId);
    const wasReady = machine && this.isReady(machine);
    const done = fate !== "throttled" && group.terminate(instanceId, decrement);
    if (fate !== "lost reply") {
      this.rollout = done
        ? withTerminationsConfirmed(this.rollout!, [instanceId], group.now)
        : withTerminationsFailed(this.rollout!, [instanceId]);
    }
    if (!done || !machine) return;
    this.terminations.push(machine);
    // A rise that no read has shown, and that a lost reply's decrement then hides, cannot be told from no decrement.
    if (fate === "lost reply" && decrement && snapshot.desired < group.desired + machine.weight) {
      group.figure = { ...group.figure, low: group.figure.low - machine.weight };
    }
    if (!wasReady || snapshot.upsets !== group.upsets) return;
    const ready = unitsOf(group.active.filter((one) => this.isReady(one)));
    this.demand(ready >= this.floor(), `only ${ready} units are left Ready`);
  }

  private floor() {
    const { maxSurge, maxUnavailable, minInstancesInService } = this.setup.strategy;
    const { low } = this.group.figure;
    const least = maxSurge.value === 0 ? Math.max(...this.setup.weights) : 0;
    const unavailable = Math.max(least, this.amount(maxUnavailable, low, Math.floor));
    return Math.max(low - unavailable, Math.min(low, minInstancesInService));
  }

  private amount({ value, percent }: Amount, of: number, round: (units: number) => number) {
    return percent ? round((of * value) / 100) : value;
  }

  private note({ desired, machines, settings, at }: Snapshot, what: string) {
    const { base, surge, resizingTo = "-", headroom, departures = [] } = this.rollout ?? {};
    const stageOf = (id: string) => departures.find(({ instanceId }) => instanceId === id)?.stage ?? "";
    const shown = machines.map(
      (one) =>
        `v${one.image}*${one.weight}${one.zone}:${this.pods.kindOn(one.id)}${this.isReady(one) ? "" : one.state}${stageOf(one.id)}`,
    );
    const read = `read ${desired}/${settings.maxSize} (really ${this.group.desired}, ${this.group.now - at} ms old)`;
    this.trace.push(
      `${read} [${shown.join(" ")}] accounting ${base}+${surge} to ${resizingTo} room ${headroom}: ${what}`,
    );
  }

  private demand(holds: boolean, breach: string) {
    if (!holds) throw new Error(`${breach}\n${this.trace.slice(0, 100).join("\n")}`);
  }
}
