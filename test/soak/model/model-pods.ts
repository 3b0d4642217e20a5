import type { Machine } from "./model-aws";

/** A zone-bound pod fills its node. A blocked one has a budget that allows no eviction. */
export type PodKind = "idle" | "ordinary" | "zone-bound" | "blocked" | "protected";

/** The pods of a model group. Only the zone-bound ones are followed from node to node. */
export class ModelPods {
  /** The zones in which an evicted pod has found no node. */
  readonly everStranded: string[] = [];
  private readonly kinds: Map<string, PodKind>;
  private readonly zoneOf: Map<string, string>;
  private pendingZones: string[] = [];

  constructor(machines: readonly Machine[], kinds: readonly PodKind[]) {
    this.kinds = new Map(machines.map(({ id }, index) => [id, kinds[index] ?? "ordinary"]));
    this.zoneOf = new Map(machines.map(({ id, zone }) => [id, zone]));
  }

  kindOn(id: string) {
    return this.kinds.get(id) ?? "ordinary";
  }

  workloadOf(id: string) {
    const kind = this.kindOn(id);
    return { pods: kind === "idle" ? 0 : 1, zoneBoundPod: kind === "zone-bound" ? `default/on-${id}` : undefined };
  }

  blocks(id: string) {
    return ["blocked", "protected"].includes(this.kindOn(id));
  }

  unblock() {
    for (const id of this.kinds.keys()) if (this.blocks(id)) this.kinds.set(id, "ordinary");
  }

  /** Gives true if the node is empty now. */
  evict(id: string) {
    if (this.blocks(id)) return false;
    if (this.kindOn(id) === "zone-bound") this.pendingZones.push(this.zoneOf.get(id)!);
    this.kinds.set(id, "idle");
    return true;
  }

  /** Puts each pending pod on the first of the schedulable nodes that has room in its zone. */
  schedule(schedulable: readonly Machine[], active: readonly Machine[]) {
    for (const id of this.kinds.keys()) if (!active.some((machine) => machine.id === id)) this.evict(id);
    this.pendingZones = this.pendingZones.filter((zone) => {
      const node = schedulable.find((one) => one.zone === zone && ["idle", "ordinary"].includes(this.kindOn(one.id)));
      if (!node) return true;
      this.kinds.set(node.id, "zone-bound");
      this.zoneOf.set(node.id, zone);
      return false;
    });
    this.everStranded.push(...this.pendingZones);
  }
}
