import { expect, test } from "@jest/globals";
import { toClusterNode } from "../../../src/kube/nodes";
import { WarningCordon } from "../../../src/termination/cordon-interrupted";
import { isCordonedForDrain } from "../../../src/termination/node-state";
import { apiServer, log, type Reply } from "../kube/api-server";
import { ManualClock, until } from "../runtime/manual-clock";

const pathOf = (instanceId: string) => `/api/v1/nodes/${instanceId}`;

/** Two Nodes, each named after its instance. Every call about `i-1` gets `reply`, if there is one. */
async function twoNodes(reply?: Reply) {
  const api = await apiServer(({ path }) => (path === pathOf("i-1") ? reply : undefined));
  for (const name of ["i-1", "i-2"]) {
    api.put(pathOf(name), { metadata: { name }, spec: { providerID: `aws:///a/${name}` } });
  }
  const byInstance = (id: string) =>
    api.objects.has(pathOf(id)) ? toClusterNode(api.objects.get(pathOf(id))) : undefined;
  const clock = new ManualClock();
  const warnings = new WarningCordon({ kube: api.client, signal: api.signal, clock, log, nodes: { byInstance } });
  const cordoned = () => ["i-1", "i-2"].filter((id) => isCordonedForDrain(byInstance(id)));
  return { warnings, cordoned, clock, requests: api.requests };
}

test("a warning cordons its own node, and a repeat makes no call", async () => {
  const { warnings, cordoned, requests } = await twoNodes();
  await warnings.cordon("i-1");
  expect(cordoned()).toEqual(["i-1"]);

  requests.length = 0;
  await warnings.cordon("i-1");
  await warnings.cordon("i-without-a-node");
  expect(requests).toEqual([]);
});

test("a cordon that is refused is left to the reconcile", async () => {
  const { warnings, cordoned } = await twoNodes([403, { message: "forbidden" }]);
  await expect(warnings.cordon("i-1")).resolves.toBeUndefined();
  expect(cordoned()).toEqual([]);
});

test("a cordon that hangs holds up no other, and its group's reconcile for only a second", async () => {
  const { warnings, cordoned, clock, requests } = await twoNodes("hang");
  const hanging = warnings.cordon("i-1");
  await until(() => requests.length > 0);
  await warnings.cordon("i-2");
  clock.advance(1_000);
  await hanging;
  expect(cordoned()).toEqual(["i-2"]);
});
