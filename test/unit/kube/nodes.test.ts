import { expect, test } from "@jest/globals";
import { NodeIndex } from "../../../src/kube/node-index";
import { toClusterNode } from "../../../src/kube/nodes";
import { until } from "../runtime/manual-clock";
import { apiServer, log } from "./api-server";

const node = (name: string, instanceId: string, status = "True", lastHeartbeatTime = "") => ({
  metadata: { name, resourceVersion: "1" },
  spec: { providerID: `aws:///us-west-2a/${instanceId}` },
  status: { conditions: [{ type: "Ready", status, lastHeartbeatTime }] },
});

test.each([
  ["aws:///us-west-2a/i-0abc", "i-0abc"],
  ["aws:////i-0abc", "i-0abc"],
  ["aws:///us-west-2a/0123/fargate-ip-10-0-0-1", undefined],
  ["kind://docker/i-0abc", undefined],
  [undefined, undefined],
])("the provider id %s is instance %s", (providerID, instanceId) => {
  expect(toClusterNode({ metadata: { name: "n" }, spec: { providerID } }).instanceId).toBe(instanceId);
});

test.each([
  ["instancemgr.keikoproj.io/lifecycle", true],
  ["node-role.kubernetes.io/worker", true],
  ["kubernetes.io/role", true],
  ["example.k8s.io/team", true],
  ["kubernetes.io/hostname", false],
  ["node.kubernetes.io/role", false],
  ["notkubernetes.io/team", false],
  ["team", false],
])("the label %s is kept: %s", (key, kept) => {
  expect(key in toClusterNode({ metadata: { name: "n", labels: { [key]: "" } } }).labels).toBe(kept);
});

test("the index follows instances through heartbeats, reused names and second registrations", async () => {
  const api = await apiServer();
  const changes: string[] = [];
  const onChange = (id: string) => void changes.push(`${id}=${index.byInstance(id)?.name ?? ""}`);
  const index: NodeIndex = new NodeIndex({ ...api, log, onChange });
  void index.run(api.signal);
  await until(() => api.watches.length);
  api.send("ADDED", node("a", "i-1"));
  api.send("MODIFIED", node("a", "i-1", "True", "later"));
  api.send("MODIFIED", node("a", "i-2"));
  api.send("ADDED", node("b", "i-2", "False"));
  api.send("DELETED", node("a", "i-2"));
  await until(() => changes.length === 5);
  expect(changes).toEqual(["i-1=a", "i-1=", "i-2=a", "i-2=a", "i-2=b"]);
  expect(index.byInstance("i-2")).toMatchObject({ name: "b", ready: false });
});
