import { expect, test } from "@jest/globals";
import fc from "fast-check";
import {
  toClusterNode,
  NO_LOAD_BALANCERS_LABEL,
  NO_SCALE_DOWN_ANNOTATION,
  OUTDATED_TAINT,
} from "../../../src/kube/nodes";
import { patchNode, needsPatch } from "../../../src/termination/node-state";
import { apiServer } from "../kube/api-server";

const PATH = "/api/v1/nodes/n1";
const NONE = { taintedOutdated: false, cordonedForDrain: false, scaleDownDisabled: false, labels: {} };
const THEIR_TAINT = { key: "dedicated", value: "db", effect: "NoSchedule" };

function node({ cordoned = false, excluded = false, pinned = false, taints = [THEIR_TAINT], instanceId = "i-1" } = {}) {
  return {
    metadata: {
      name: "n1",
      labels: excluded ? { [NO_LOAD_BALANCERS_LABEL]: "" } : {},
      annotations: pinned ? { [NO_SCALE_DOWN_ANNOTATION]: "true" } : {},
    },
    spec: { providerID: `aws:///a/${instanceId}`, taints, ...(cordoned && { unschedulable: true }) },
  };
}

test("any sequence of states shows what is wanted, costs nothing to repeat, and leaves the Node as it was found", async () => {
  const { client, signal, put, objects, requests } = await apiServer();
  const found = fc.record({ cordoned: fc.boolean(), excluded: fc.boolean(), pinned: fc.boolean() });
  const states = fc.record({
    taintedOutdated: fc.boolean(),
    cordonedForDrain: fc.boolean(),
    scaleDownDisabled: fc.boolean(),
  });
  const property = fc.asyncProperty(found, fc.array(states, { maxLength: 4 }), async (before, run) => {
    put(PATH, node(before));
    for (const wanted of [...run.map((some) => ({ ...NONE, ...some })), NONE]) {
      await patchNode(client, toClusterNode(objects.get(PATH)), wanted, signal);
      const patched = toClusterNode(objects.get(PATH));
      expect(patched).toMatchObject({
        taintedOutdated: wanted.taintedOutdated,
        unschedulable: wanted.cordonedForDrain || before.cordoned,
        outOfLoadBalancers: wanted.cordonedForDrain || before.excluded,
        scaleDownDisabled: wanted.scaleDownDisabled || before.pinned ? "true" : undefined,
      });
      requests.length = 0;
      expect([(await patchNode(client, patched, wanted, signal)).wasPatched, requests]).toEqual([false, []]);
    }
    const { metadata, spec } = objects.get(PATH);
    const { name, labels, annotations } = metadata;
    expect({ metadata: { name, labels, annotations }, spec }).toEqual(node(before));
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a taint and a cordon that someone adds at the same moment stay theirs", async () => {
  const late = { ...THEIR_TAINT, key: "late" };
  const api = await apiServer(({ method }) => {
    if (method === "PATCH" && api.writes().length === 1) api.put(PATH, node({ cordoned: true, taints: [late] }));
  });
  const wanted = { ...NONE, taintedOutdated: true, cordonedForDrain: true };
  expect((await patchNode(api.client, toClusterNode(api.put(PATH, node())), wanted, api.signal)).wasPatched).toBe(true);
  expect(api.objects.get(PATH).spec.taints).toEqual([late, { key: OUTDATED_TAINT, effect: "PreferNoSchedule" }]);
  await patchNode(api.client, toClusterNode(api.objects.get(PATH)), NONE, api.signal);
  expect(api.objects.get(PATH).spec).toMatchObject({ unschedulable: true, taints: [late] });
});

test("labels are set and never removed", async () => {
  const { client, signal, put, objects } = await apiServer();
  const labels = { "node-role.kubernetes.io/worker": "", "instancemgr.keikoproj.io/lifecycle": "spot" };
  await patchNode(client, toClusterNode(put(PATH, node())), { ...NONE, labels }, signal);
  const patched = toClusterNode(objects.get(PATH));
  expect(patched.labels).toEqual(labels);
  expect([needsPatch(patched, { ...NONE, labels }), needsPatch(patched, NONE)]).toEqual([false, false]);
});

test.each([undefined, "i-2"])(
  "a Node that is gone, or now another instance's (%s), is not written",
  async (instanceId) => {
    const { client, signal, put, writes } = await apiServer();
    if (instanceId) put(PATH, node({ instanceId }));
    const { wasPatched } = await patchNode(client, toClusterNode(node()), { ...NONE, cordonedForDrain: true }, signal);
    expect([wasPatched, writes()]).toEqual([false, []]);
  },
);

test("a state that was decided before a warning's cordon does not undo it", async () => {
  const { client, signal, put, objects } = await apiServer();
  const observed = toClusterNode(put(PATH, node()));
  await patchNode(client, observed, { ...NONE, cordonedForDrain: true, drainingAt: Date.now() }, signal);
  await patchNode(client, observed, { ...NONE, taintedOutdated: true }, signal);
  expect(toClusterNode(objects.get(PATH))).toMatchObject({ unschedulable: true, outOfLoadBalancers: true });
});
