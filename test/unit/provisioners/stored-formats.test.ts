import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { projectPath } from "../../../sandbox/checkout";
import { statusSchema } from "../../../src/api/status";
import type { Stack } from "../../../src/aws/stacks";
import { contentsOf, isOurs } from "../../../src/provisioners/cloudformation/template";
import { loadConfiguration, nodeHashOf, storeConfiguration } from "../../../src/provisioners/configuration";
import { resolve } from "../../../src/provisioners/lookup/resolve";
import { roleNameOf, stackNameOf } from "../../../src/provisioners/names";
import { commentStages, roleLabels } from "../api/schema-cases";
import { cluster, configurationOf, manifestOf } from "./blueprints";

// Clusters hold these values. If a test here fails, an upgrade would orphan stacks or replace nodes: fix the code.

const identity = { clusterName: "sandbox", namespace: "default", name: "stored" };
const stored: unknown = JSON.parse(readFileSync(projectPath("test/unit/provisioners/status-format-1.json"), "utf8"));
const status = statusSchema.parse(stored);

test("a stored status loses no field", () => {
  expect(status).toEqual(stored);
});

test.each(["accepted", "lastGood"] as const)("its %s loads whole, with the node hash that its nodes have", (field) => {
  const configuration = loadConfiguration(status[field], identity.name)!;
  expect(storeConfiguration(configuration)).toBe(status[field]);
  expect(nodeHashOf(configuration)).toBe(status.launchTemplateVersions?.[status.latestTemplateVersion!]);
});

test("what it had looked up is not looked up again", async () => {
  const before = loadConfiguration(status.accepted, identity.name)!;
  const noCatalog = {} as Parameters<typeof resolve>[0];
  const { environment, image } = before;
  expect(await resolve(noCatalog, cluster, before.spec, before)).toEqual({ environment, image });
});

test("names stay", () => {
  expect(stackNameOf(identity)).toBe(status.stackName);
  expect(`arn:aws:iam::123456789012:role/${roleNameOf(identity, "us-west-2")}`).toBe(status.nodesInstanceRoleArn);
  const long = { clusterName: "Prod_1", namespace: "a-b", name: "c.d".repeat(60) };
  expect(stackNameOf(long)).toBe(
    "ig-Prod-1-a-b-c-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-dc-ab2dc7741d",
  );
});

test.each([
  ["the plainest spec", {}, "v1-81da552b15b07ecd"],
  ["an existing role", { configuration: { roleName: "nodes", volSize: 50 } }, "v1-2de764d8343d6c13"],
  ["Bottlerocket", { annotations: { "os-family": "bottlerocket", "default-labels": "a=b" } }, "v1-fba53403df87ef61"],
])("the node hash of %s stays", (_, overrides, hash) => {
  expect(nodeHashOf(configurationOf(manifestOf(overrides)))).toBe(hash);
});

test("a stack of the first format is ours, and says what it holds", () => {
  const stack: Stack = {
    id: "id",
    name: stackNameOf(identity),
    status: "CREATE_COMPLETE",
    statusReason: undefined,
    updatedAt: 0,
    description: "Managed by ig-operator. format=1 template=0123 node=v1-4567",
    outputs: { LaunchTemplateVersion: "2" },
    tags: {
      "instancegroups.keikoproj.io/ClusterName": "sandbox",
      "instancegroups.keikoproj.io/Namespace": "default",
      "instancegroups.keikoproj.io/InstanceGroup": "stored",
    },
  };
  expect(isOurs(stack, identity)).toBe(true);
  expect(contentsOf(stack)).toEqual({ templateHash: "0123", nodeHash: "v1-4567", version: "2" });
  expect(isOurs({ ...stack, description: "" }, identity)).toBe(false);
  expect(isOurs(stack, { ...identity, namespace: "other" })).toBe(false);
});

test("a configuration that was stored above today's size limits loads whole", () => {
  const configuration = { labels: roleLabels(1500), userData: commentStages(5, 60_000) };
  const text = storeConfiguration({ ...configurationOf(manifestOf({})), manifest: manifestOf({ configuration }) });
  expect(storeConfiguration(loadConfiguration(text, identity.name)!)).toBe(text);
});
