import { expect, test } from "@jest/globals";
import { simulatedGroup } from "../controllers/simulated-group";
import { configuring, policySource } from "./merged";

const labelled = { enforced: configuring({ labels: { tier: "shop" } }) };
const invalid = { enforced: configuring({ labels: { "a b": "c" } }) };

async function groupUnder(spec: object) {
  const group = await simulatedGroup({ minSize: 0 });
  const setPolicy = (changed: object) => group.usePolicies(policySource({ platform: changed }));
  setPolicy(spec);
  await group.reconcileUntil(() => group.status().policies && !group.status().stackAttempt);
  return { ...group, setPolicy };
}

test("under an invalid policy a group keeps what it runs, and is stalled only while it has an edit", async () => {
  const group = await groupUnder(labelled);
  const { accepted } = group.status();
  expect(accepted).toContain("shop");
  const updates = await group.calls("UpdateStack");

  group.setPolicy(invalid);
  await group.reconcile();
  expect(group.status()).toMatchObject({
    accepted,
    policies: ["platform"],
    policyProblem: expect.stringContaining("platform is invalid"),
  });
  expect(group.condition("Stalled")?.status).toBe("False");

  group.setSpec({ minSize: 0, maxSize: 7 });
  await group.reconcile();
  expect(group.condition("Stalled")).toMatchObject({ status: "True", reason: "PolicyUnusable" });
  expect([group.status().accepted, await group.calls("UpdateStack")]).toEqual([accepted, updates]);

  group.setPolicy(labelled);
  await group.reconcileUntil(() => group.status().currentMax === 7);
  expect(group.status().policyProblem).toBeUndefined();
});

test("a group that loses its status under an invalid policy changes nothing", async () => {
  const group = await groupUnder(labelled);
  const updates = await group.calls("UpdateStack");
  group.setPolicy(invalid);
  group.loseStatus();
  await group.reconcileUntil(() => group.condition("Stalled")?.reason === "PolicyUnusable");
  expect([group.status().accepted, await group.calls("UpdateStack")]).toEqual([undefined, updates]);
});

test("a policy's suspension outlasts its becoming invalid", async () => {
  const group = await groupUnder({ enforced: { suspend: true } });
  expect(group.condition("Ready")?.message).toContain("InstanceGroupPolicy platform sets spec.suspend");
  group.setPolicy(invalid);
  await group.reconcile();
  expect(group.condition("Ready")?.reason).toBe("Suspended");
});
