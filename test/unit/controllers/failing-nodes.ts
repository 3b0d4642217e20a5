import { expect } from "@jest/globals";
import { type Machine, ModelGroup } from "./model-group";

export const REPLACE = { "instancemgr.keikoproj.io/replace": "true" };
export const LOCKED = { "lock-upgrades": "true" };

export function groupOf(minSize: number, repair: object = { enabled: true }, spec: object = {}) {
  const group = new ModelGroup({ minSize, maxSize: minSize, spec: { repair, ...spec } });
  group.roundMs = 20_000;
  return group;
}

export function fail(group: ModelGroup, machine: Machine | undefined, type = "Ready", status = "Unknown") {
  machine!.conditions = [{ type, status, lastTransitionTime: new Date(group.now).toISOString(), message: "broken" }];
  return machine!;
}

export function deleteNode(group: ModelGroup, machine: Machine | undefined) {
  Object.assign(machine!, { node: "absent", deletedNode: { name: "gone", at: group.now } });
  group.joins = ({ deletedNode }) => !deletedNode;
  return machine!;
}

export function expectAtRest(group: ModelGroup, size: number, launched: number) {
  expect([group.summary.stall, group.summary.progress, group.status.unhealthyNodes]).toEqual([
    undefined,
    undefined,
    [],
  ]);
  expect([group.machines.length, group.launched.length]).toEqual([size, launched]);
}
