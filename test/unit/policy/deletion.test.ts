import { expect, test } from "@jest/globals";
import { simulatedGroup } from "../controllers/simulated-group";
import { policySource } from "./merged";

test("a deleted group that has lost its status waits for an invalid policy, which may retain its stack", async () => {
  const group = await simulatedGroup({ minSize: 0 });
  const usePolicy = (spec: object) => group.usePolicies(policySource({ platform: spec }));
  usePolicy({ enforced: { deletionPolicy: "Retain" }, images: { minAge: "soon" } });
  group.loseStatus();
  group.markDeleted();
  await group.reconcile();
  await group.reconcile();
  expect(await group.calls("DeleteStack")).toBe(0);
  expect(group.condition("Stalled")).toMatchObject({ status: "True", reason: "PolicyUnusable" });

  usePolicy({});
  await group.reconcileUntil(() => group.status().stackRepair);
  expect(await group.calls("DeleteStack")).toBe(1);
});
