export interface Machine {
  readonly id: string;
  readonly weight: number;
  readonly zone: string;
  readonly image: number;
  readonly launchedAt: number;
  state: "Pending" | "InService" | "Terminating";
}

/** What the stack sets. */
export interface Settings {
  readonly image: number;
  readonly minSize: number;
  readonly maxSize: number;
}

/** Where desired capacity must end: the last figure set from outside, less at most the surge outstanding then. */
interface Figure {
  readonly low: number;
  readonly high: number;
}

export interface Snapshot {
  readonly at: number;
  readonly desired: number;
  readonly settings: Settings;
  readonly machines: readonly Machine[];
  /** The model's own bookkeeping, which the operator never sees. */
  readonly figure: Figure;
  readonly upsets: number;
}

export interface Zones {
  /** In the order in which they win a tie. */
  readonly names: readonly string[];
  /** The zones of the first instances, if AWS did not spread them. */
  readonly spread?: readonly string[];
  readonly warmPoolSize?: number;
}

export const unitsOf = (machines: readonly Machine[]) => machines.reduce((sum, { weight }) => sum + weight, 0);

/** A scaling group that remembers its past, so that a read can come from any recent moment. */
export class ModelGroup {
  now = 1_000_000;
  machines: Machine[] = [];
  launched: Machine[] = [];
  figure: Figure;
  /** Counts what others did to the group. A read that misses one cannot be blamed for it. */
  upsets = 0;
  zoneWithoutCapacity: string | undefined;
  /** The zone of each warm instance. The oldest is used first, and the pool is balanced by itself. */
  private readonly warmPool: string[] = [];
  private surgeInFigure = 0;
  private history: Snapshot[] = [];

  constructor(
    public settings: Settings,
    public desired: number,
    private readonly weights: readonly number[],
    private readonly zones: Zones,
  ) {
    this.figure = { low: desired, high: desired };
    for (const zone of zones.spread ?? []) if (unitsOf(this.active) < desired) this.add(zone);
    this.launch();
    this.proceed();
    this.launched = [];
  }

  get active() {
    return this.machines.filter(({ state }) => state !== "Terminating");
  }

  read(ageMs: number) {
    return this.history.findLast(({ at }) => at <= this.now - ageMs) ?? this.history[0]!;
  }

  /** Into the zone with the least capacity, among those that have any to give. */
  launch() {
    const unitsIn = (name: string) => unitsOf(this.active.filter(({ zone }) => zone === name));
    const open = this.zones.names.filter((name) => name !== this.zoneWithoutCapacity);
    while (unitsOf(this.active) < this.desired && open.length > 0) {
      this.add(this.warmPool.shift() ?? open.toSorted((a, b) => unitsIn(a) - unitsIn(b))[0]!);
    }
    const warmIn = (name: string) => this.warmPool.filter((zone) => zone === name).length;
    while (this.warmPool.length < (this.zones.warmPoolSize ?? 0)) {
      this.warmPool.push(open.toSorted((a, b) => warmIn(a) - warmIn(b))[0]!);
    }
    this.record();
  }

  /** Gives the number of instances launched, or undefined when AWS refuses. */
  launchIn(zone: string, count: number) {
    if (this.desired + count > this.settings.maxSize) return undefined;
    if (zone === this.zoneWithoutCapacity) return 0;
    for (let launched = 0; launched < count; launched++) this.add(zone);
    this.desired += count;
    this.record();
    return count;
  }

  private add(zone: string) {
    const weight = this.weights[this.launched.length % this.weights.length]!;
    const { image } = this.settings;
    const id = `i-${this.now}-${this.launched.length}`;
    const machine: Machine = { id, weight, zone, image, launchedAt: this.now, state: "Pending" };
    this.machines.push(machine);
    this.launched.push(machine);
  }

  proceed() {
    this.machines = this.active;
    for (const machine of this.machines) machine.state = "InService";
    this.record();
  }

  /** The oldest goes first, Ready or not. */
  scaleIn() {
    for (const machine of this.active) {
      if (unitsOf(this.active) - machine.weight >= this.desired) this.lose(machine);
    }
  }

  lose(machine: Machine) {
    machine.state = "Terminating";
    this.upsets++;
    this.record();
  }

  scale(desired: number, outstanding: number) {
    this.desired = this.bounded(desired);
    this.figure = { low: this.desired - outstanding, high: this.desired };
    this.surgeInFigure = outstanding;
    this.upsets++;
    this.record();
  }

  /** AWS has no compare-and-set, so a write that rests on this snapshot may undo any figure that was set since. */
  concedeRace(snapshot: Snapshot) {
    const figures = [this.figure, ...this.history.slice(this.history.indexOf(snapshot)).map(({ figure }) => figure)];
    this.figure = {
      low: Math.min(...figures.map(({ low }) => low)),
      high: Math.max(...figures.map(({ high }) => high)),
    };
  }

  apply(settings: Settings) {
    this.settings = settings;
    if (this.desired !== this.bounded(this.desired)) this.upsets++;
    // A figure that is cut down to a new maximum still includes the surge that it included.
    const cut = Math.min(this.desired, this.figure.high) - settings.maxSize;
    if (cut > 0)
      this.figure = { ...this.figure, low: Math.min(this.figure.low, settings.maxSize - this.surgeInFigure) };
    this.desired = this.bounded(this.desired);
    if (this.figure.high < settings.minSize) this.figure = { ...this.figure, high: settings.minSize };
    this.record();
  }

  /** False when AWS refuses, here and in `terminate`. */
  setDesired(desired: number) {
    if (desired !== this.bounded(desired)) return false;
    this.desired = desired;
    this.record();
    return true;
  }

  terminate(id: string, decrement: boolean) {
    const machine = this.machines.find((one) => one.id === id);
    if (!machine || (decrement && this.desired - machine.weight < this.settings.minSize)) return false;
    machine.state = "Terminating";
    if (decrement) this.desired -= machine.weight;
    this.record();
    return true;
  }

  private bounded(desired: number) {
    return Math.max(this.settings.minSize, Math.min(this.settings.maxSize, desired));
  }

  private record() {
    const { now: at, desired, settings, figure, upsets } = this;
    this.history.push({ at, desired, settings, figure, upsets, machines: this.machines.map((one) => ({ ...one })) });
  }
}
