import type { Takeover } from "../../api/schema/takeover";
import { isActive } from "../../group/instances";
import type { StepResult } from "../../group/step";
import type { KubeClient } from "../../kube/client";
import type { Identity } from "../../provisioners/names";
import { patchNode, PLAIN_NODE } from "../../termination/node-state";
import { forgetOldGroup, releaseOldGroup, type TakeoverContext } from "./apply-takeover";
import { restoredSizes, type Sizes } from "./decide-takeover";
import { isUnderWay, observeOldGroup, type OldGroupSources } from "./old-group";

interface Deletion {
  readonly identity: Identity;
  readonly record: Takeover | undefined;
  /** The group's nodes are about to be drained, so their pods need the old scaling group again. */
  readonly deletesNodes: boolean;
}

/** Ends the takeover of a deleted group in one step, before any of the group's own nodes is drained. */
export async function abandonTakeover(
  context: TakeoverContext & OldGroupSources & { readonly kube: KubeClient },
  { identity, record, deletesNodes }: Deletion,
): Promise<StepResult> {
  const { scalingGroups, kube, signal } = context;
  if (!isUnderWay(record)) {
    forgetOldGroup(scalingGroups, record, undefined);
    return {};
  }
  await scalingGroups.refresh(record.scalingGroup, signal);
  const old = await observeOldGroup(context, { identity, record, replaces: undefined, instanceTypes: [] }, signal);
  const { original } = record;
  const active = old?.instances.filter(isActive) ?? [];
  if (old?.scalingGroup && original) {
    const sizes = restoredSizes(old.scalingGroup, active, record);
    // A paused takeover has resumed Launch already, but has not raised the minimum.
    const suspended = { ...record, suspension: "Confirmed" } as const;
    await releaseOldGroup(context, old, suspended, deletesNodes ? withMinimum(sizes, original.minSize) : sizes);
  }
  for (const { node } of active)
    if (node) await patchNode(kube, node, { ...PLAIN_NODE, cordonedForDrain: false }, signal);
  forgetOldGroup(scalingGroups, record, undefined);
  // Without a record, the next reconcile would find the takeover in the state tag, and end it again.
  return { status: { takeover: { ...record, phase: "Pending", suspension: undefined } } };
}

function withMinimum({ minSize, maxSize, desired }: Sizes, originalMinSize: number): Sizes {
  const restored = Math.max(minSize, originalMinSize);
  return { minSize: restored, maxSize, desired: desired === undefined ? undefined : Math.max(desired, restored) };
}
