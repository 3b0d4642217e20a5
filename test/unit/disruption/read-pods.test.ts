import { expect, test } from "@jest/globals";
import type { RolloutHealth } from "../../../src/api/schema/rollout-health";
import { readPods } from "../../../src/disruption/health/read-pods";
import type { GroupInstance } from "../../../src/group/instances";
import type { KubeClient } from "../../../src/kube/client";
import { systemClock } from "../../../src/runtime/clock";
import { podOf } from "./pods";

const idsOf = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}-${index}`);
const [oldIds, newIds] = [idsOf("old", 500), idsOf("new", 500)];
const instances = [...oldIds, ...newIds].map(
  (id) => ({ id, phase: "in-service", ready: true, node: { name: id } }) as GroupInstance,
);
const health: RolloutHealth = {
  change: "",
  oldInstances: oldIds,
  soaked: "Canary",
  newNodes: newIds.map((instanceId) => ({ instanceId, state: "Usable" })),
  recordedDrains: [],
  workloads: [],
};

function reader(answer: () => Promise<[]> = async () => []) {
  const calls: unknown[] = [];
  const list = (_: string, selectors: unknown) => (calls.push(selectors), answer());
  const clock = { ...systemClock, now: () => 1_000_000 };
  const sources = { kube: { list } as unknown as KubeClient, clock, signal: new AbortController().signal };
  const cache = { lastReadAt: new Map<string, number>() };
  return { calls, read: (rolloutHealth?: RolloutHealth) => readPods(sources, instances, { rolloutHealth }, cache) };
}

test("a group that judges no change reads nothing", async () => {
  const { calls, read } = reader();
  await read();
  await read({ ...health, idle: true });
  expect(calls).toEqual([]);
});

test.each([
  ["usable", health.newNodes, 3],
  ["starting", [], 50],
])("a large group's %s nodes are read in turns", async (_, newNodes, atOnce) => {
  const { calls, read } = reader();
  const readings = [await read({ ...health, newNodes }), await read({ ...health, newNodes })];
  expect(new Set(readings.flatMap(({ daemonSetPods }) => [...daemonSetPods.keys()])).size).toBe(2 * atOnce);
  // Each time, three old nodes and the unscheduled pods are read as well.
  expect(calls).toHaveLength(2 * (atOnce + 4));
});

test("a read that fails is reported, and is not taken for a node without pods", async () => {
  const { daemonSetPods, failure } = await reader(() => Promise.reject(new Error("503"))).read(health);
  expect([daemonSetPods.size, failure]).toEqual([0, "503"]);
});

test("an unschedulable pod is compared only with usable nodes, since the others may still have start-up taints", async () => {
  const kube = {
    list: async (path: string) => (path.includes("namespaces") ? [podOf("ReplicaSet", "web", {})] : []),
    get: async (path: string) => ({ metadata: { labels: { path } } }),
  } as unknown as KubeClient;
  const web = { apiVersion: "", kind: "ReplicaSet", namespace: "default", name: "web", selector: "", running: 1 };
  const newNodes = health.newNodes.map((node, index) => (index === 0 ? node : { ...node, state: "Blocked" as const }));
  const { newNodeOffers } = await readPods(
    { kube, clock: systemClock, signal: new AbortController().signal },
    instances,
    { rolloutHealth: { ...health, newNodes, workloads: [web] } },
    { lastReadAt: new Map() },
  );
  expect(newNodeOffers.map(({ labels }) => labels.path)).toEqual(["/api/v1/nodes/new-0"]);
});
