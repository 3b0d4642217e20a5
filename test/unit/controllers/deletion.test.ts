import { expect, test } from "@jest/globals";
import { toClusterNode } from "../../../src/kube/nodes";
import { apiServer } from "../kube/api-server";
import { simulatedGroup } from "./simulated-group";

test("a deleted group whose drain fails keeps its stack, and launches no replacement meanwhile", async () => {
  const group = await simulatedGroup({ minSize: 1 });
  const api = await apiServer(() => [403, { message: "Nodes are off limits" }]);
  const byInstance = (id: string) => toClusterNode({ metadata: { name: id }, spec: { providerID: `aws:///a/${id}` } });
  Object.assign(group.services, { kube: api.client, nodes: { ...group.services.nodes, byInstance } });
  group.markDeleted();
  await expect(group.reconcile()).rejects.toThrow("Nodes are off limits");
  expect([group.status().heldProcesses, await group.calls("SuspendProcesses")]).toEqual([["Launch"], 1]);
  expect(await group.calls("DeleteStack")).toBe(0);
});
