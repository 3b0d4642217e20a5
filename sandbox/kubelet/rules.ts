import { z } from "zod";
import { duration } from "../duration";
import type { Machine } from "../machines";

const machineSelector = z.strictObject({
  image: z.string().optional(),
  instanceType: z.string().optional(),
  zone: z.string().optional(),
  scalingGroup: z.string().optional(),
  instanceId: z.string().optional(),
});

export const nodeRuleSchema = machineSelector.extend({
  /** The keys of start-up taints, besides those that end in `/agent-not-ready`. */
  startupTaints: z.array(z.string()).optional(),
  keepStartupTaints: z.boolean().optional(),
  /** How long after joining the node's container runtime goes down. Null means never. */
  failAfterMs: duration.nullable().optional(),
});

export const podRuleSchema = machineSelector.extend({
  labels: z.record(z.string(), z.string()).optional(),
  /** False keeps a pod that has not started yet from pulling its image. */
  starts: z.boolean().optional(),
  /** False makes a running pod fail its readiness probe. */
  ready: z.boolean().optional(),
});

type NodeRule = z.infer<typeof nodeRuleSchema>;
type PodRule = z.infer<typeof podRuleSchema>;

/** What goes wrong on which nodes. For each field, the latest rule that sets it and selects the machine wins. */
export class Rules {
  readonly nodes: NodeRule[] = [];
  readonly pods: PodRule[] = [];

  forNode(machine: Machine): NodeRule {
    return merged(this.nodes.filter((rule) => selects(rule, machine)));
  }

  forPod(machine: Machine, podLabels: Readonly<Record<string, string>> = {}): PodRule {
    const selectsPod = ({ labels = {} }: PodRule): boolean =>
      Object.entries(labels).every(([key, value]) => podLabels[key] === value);
    return merged(this.pods.filter((rule) => selects(rule, machine) && selectsPod(rule)));
  }
}

function merged<Rule extends object>(rules: readonly Rule[]): Partial<Rule> {
  return rules.reduce<Partial<Rule>>((earlier, rule) => ({ ...earlier, ...rule }), {});
}

function selects(selector: z.infer<typeof machineSelector>, machine: Machine): boolean {
  return [
    [selector.image, machine.image.id],
    [selector.instanceType, machine.instanceType],
    [selector.zone, machine.zone],
    [selector.scalingGroup, machine.scalingGroupName],
    [selector.instanceId, machine.instanceId],
  ].every(([wanted, actual]) => wanted === undefined || wanted === actual);
}
