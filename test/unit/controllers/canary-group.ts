import { expect } from "@jest/globals";
import { fixtures } from "../../support/manifests";
import { idsOf, ModelGroup } from "./model-group";

export const CRASH = { waiting: "CrashLoopBackOff: back-off 10s restarting failed container" };
export const CILIUM = { key: "node.cilium.io/agent-not-ready", effect: "NoExecute" };

/** A group with the default soak and a pod of the ReplicaSet on each node, which is reconciled every 2 seconds. */
export function groupOf(minSize: number, rollingUpdate: object = {}, configuration: Record<string, unknown> = {}) {
  const strategy = { rollingUpdate: { canarySoak: undefined, nodeReadyTimeout: "90s", ...rollingUpdate } };
  const group = new ModelGroup({ minSize, maxSize: 10, configuration, spec: { strategy } });
  group.roundMs = 2_000;
  group.pods.web = [...group.machines];
  const old = idsOf(group);
  return { group, lost: () => old.filter((id) => !idsOf(group).includes(id)).length };
}

export function changed(minSize: number, rollingUpdate?: object) {
  const result = groupOf(minSize, rollingUpdate);
  result.group.configure({ image: fixtures.newerImage });
  return result;
}

export function expectAtRest(group: ModelGroup, wanted: string, size = 3) {
  expect(group.machines.map((machine) => machine.image)).toEqual(Array(size).fill(wanted));
  expect([group.status.rolloutHealth, group.summary.progress]).toEqual([undefined, undefined]);
  expect(group.status.lastGood).toContain(wanted);
  expect(group.pods.web).not.toContain(undefined);
}
