import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { STALE_READ_MS } from "../../src/aws/reads";
import { limitsFor } from "../../src/disruption/rollout/limits";
import { type Activity, type Fate, ModelRollout, type Round, type Setup, type Upset } from "./model/model-rollout";
import type { PodKind } from "./model/model-pods";
import { nodes, percent, strategyWith } from "../unit/disruption/strategies";

/** For a longer search: ROLLOUT_RUNS=50000 ROLLOUT_SEED=2. */
const search = { seed: Number(process.env.ROLLOUT_SEED ?? 1), numRuns: Number(process.env.ROLLOUT_RUNS ?? 200) };

const seldom = <T>(rare: fc.Arbitrary<T>, usual: T, odds: number) =>
  fc.oneof({ withCrossShrink: true }, { arbitrary: fc.constant(usual), weight: odds }, { arbitrary: rare, weight: 1 });

const strategies = fc
  .record({
    maxSurge: fc.constantFrom(nodes(1), nodes(0), nodes(2), nodes(3), percent(25), percent(100)),
    maxUnavailable: seldom(fc.constantFrom(nodes(1), nodes(2), percent(34)), nodes(0), 2),
    minInstancesInService: seldom(fc.nat(8), 0, 4),
    pauseMs: seldom(fc.constantFrom(5_000, 90_000), 0, 6),
  })
  // With no surge, a floor at desired capacity is meant to hold the rollout for ever.
  .map((fields) => strategyWith(fields.maxSurge.value === 0 ? { ...fields, minInstancesInService: 0 } : fields));

const setups = (weights: fc.Arbitrary<number[]>): fc.Arbitrary<Setup> =>
  fc
    .tuple(fc.integer({ min: 1, max: 7 }), seldom(fc.nat(7), 0, 1), seldom(fc.nat(5), 0, 1), weights, strategies)
    .map(([desired, below, above, weights, strategy]) => ({
      desired,
      minSize: Math.max(0, desired - below),
      maxSize: desired + above,
      weights,
      strategy,
    }));
const unweighted = setups(fc.constant([1]));
const anySetup = setups(seldom(fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 3 }), [1], 2));

const lostState: fc.Arbitrary<Upset> = fc.record({
  kind: fc.constantFrom("lost status", "corrupt status", "silent watch"),
});
const upsets: fc.Arbitrary<Upset> = fc.oneof(
  fc.record({ kind: fc.constantFrom("scale", "interrupt", "min", "max"), size: fc.nat(10) }),
  fc.record({ kind: fc.constant("scale"), size: fc.nat(10) }),
  fc.record({ kind: fc.constantFrom("good image", "bad image", "lock", "shortage") }),
  lostState,
);

const rounds = (upset: fc.Arbitrary<Upset | undefined>): fc.Arbitrary<Round[]> =>
  fc.array(
    fc.record({
      afterMs: fc.constantFrom(1_000, 100, 5_000, 20_000, 45_000),
      upset,
      slow: seldom(fc.subarray<Activity>(["stack", "launch", "proceed", "boot", "scale in", "drain"]), [], 1),
      staleMs: seldom(fc.nat(STALE_READ_MS - 1), 0, 2),
      fate: seldom(
        fc.constantFrom<Fate>("lost reply", "lost request", "throttled", "killed before storing"),
        "answered",
        2,
      ),
    }),
    { maxLength: 60, size: "max" },
  );
const unreliable = rounds(seldom<Upset | undefined>(lostState, undefined, 8));

function played(setup: Setup, change: "good image" | "bad image", rounds: readonly Round[]) {
  const model = new ModelRollout(setup);
  model.suffer({ kind: change });
  for (const round of rounds) model.play(round);
  model.finish();
  return model;
}

test("through kills, stale reads, lost calls, lost status and a silent watch, each old node is replaced once and sizes end as they began", () => {
  fc.assert(
    fc.property(unweighted, unreliable, (setup, rounds) => {
      const patient = { ...setup, strategy: { ...setup.strategy, nodeReadyTimeoutMs: 3_600_000 } };
      const { group, terminations } = played(patient, "good image", rounds);
      expect(terminations.map(({ image }) => image)).toEqual(Array(setup.desired).fill(0));
      expect([group.launched.length, group.desired]).toEqual([setup.desired, setup.desired]);
    }),
    search,
  );
});

test("a bad change costs one new instance, and an old one only with maxSurge 0", () => {
  fc.assert(
    fc.property(unweighted, unreliable, (setup, rounds) => {
      const { group, terminations } = played(setup, "bad image", rounds);
      expect(group.launched.filter(({ image }) => image !== 0)).toHaveLength(1);
      expect(terminations.filter(({ image }) => image === 0)).toHaveLength(setup.strategy.maxSurge.value === 0 ? 1 : 0);
    }),
    search,
  );
});

test("the promise holds and the rollout ends, whatever else scales, interrupts, locks or changes the group", () => {
  fc.assert(
    fc.property(anySetup, rounds(seldom<Upset | undefined>(upsets, undefined, 7)), (setup, rounds) => {
      const { group, spec } = played(setup, "good image", rounds);
      expect(group.machines.filter(({ image }) => image !== spec.image)).toEqual([]);
    }),
    { ...search, numRuns: 3 * search.numRuns },
  );
});

const zoneNames = fc.shuffledSubarray(["a", "b", "c", "d"], { minLength: 1 });
const podsOf = (...kinds: PodKind[]) => fc.array(fc.constantFrom(...kinds), { minLength: 7, maxLength: 7 });

/** Any spread where a launch can name its zone, and otherwise the spread that AWS makes, whichever zones have more. */
const zonal = (base: fc.Arbitrary<Setup>, canChoose = fc.boolean()): fc.Arbitrary<Setup> =>
  fc
    .tuple(base, zoneNames, canChoose, fc.array(fc.nat(), { minLength: 7, maxLength: 7 }))
    .chain(([setup, names, canChoose, picks]) =>
      podsOf("zone-bound", "zone-bound", "zone-bound", "ordinary", "idle").map((pods) => {
        const spread = picks.map((pick, index) => names[(canChoose ? pick : picks[0]! + index) % names.length]!);
        const strategy = { ...setup.strategy, nodeReadyTimeoutMs: 600_000 };
        return { ...setup, strategy, zones: { names, canChoose, spread }, pods };
      }),
    );
const keepingStatus = rounds(fc.constant(undefined));
const surgeOf = ({ strategy, desired }: Setup) => limitsFor(strategy, desired).surge;

test("a pod that fills a node and is bound to its zone always finds a node there, whatever zone AWS picks", () => {
  fc.assert(
    fc.property(zonal(unweighted), unreliable, (setup, rounds) => {
      const { group, pods, highestDesired } = played(setup, "good image", rounds);
      expect([pods.everStranded, group.desired]).toEqual([[], setup.desired]);
      const zoneCount = setup.zones!.names.length;
      expect(highestDesired - setup.desired).toBeLessThanOrEqual(
        zoneCount + Math.max(1, surgeOf(setup), zoneCount - 1),
      );
    }),
    search,
  );
});

test("a warm pool with an instance for each zone keeps no zone from getting its node", () => {
  fc.assert(
    fc.property(zonal(unweighted, fc.constant(false)), fc.nat(3), (setup, spare) => {
      const warmPoolSize = setup.zones!.names.length + spare;
      const zones = { ...setup.zones!, hasWarmPool: true, warmPoolSize };
      const { group, pods } = played({ ...setup, zones }, "good image", []);
      expect([pods.everStranded, group.desired]).toEqual([[], setup.desired]);
    }),
    search,
  );
});

test("where a launch can name its zone, the rollout stays within maxSurge, or one node if that is 0", () => {
  fc.assert(
    fc.property(zonal(unweighted, fc.constant(true)), keepingStatus, (setup, rounds) => {
      const { highestDesired } = played(setup, "good image", rounds);
      expect(highestDesired - setup.desired).toBeLessThanOrEqual(Math.max(1, surgeOf(setup)));
    }),
    search,
  );
});

test("with zone-bound pods too, the rollout ends whatever else happens to the group", () => {
  const anything = rounds(seldom<Upset | undefined>(upsets, undefined, 7));
  fc.assert(
    fc.property(zonal(unweighted, fc.constant(true)), anything, (setup, rounds) => {
      played(setup, "good image", rounds);
    }),
    search,
  );
});

test("if a zone cannot launch, the other nodes go, the rollout names the zone, and it ends once the zone can", () => {
  fc.assert(
    fc.property(zonal(unweighted), (setup) => {
      const model = new ModelRollout(setup);
      const [zone, ...otherZones] = setup.zones!.names;
      const bound = model.group.machines.filter(
        (one) => one.zone === zone && model.pods.kindOn(one.id) === "zone-bound",
      );
      fc.pre(bound.length > 0 && otherZones.length > 0);
      model.group.zoneWithoutCapacity = zone;
      model.suffer({ kind: "good image" });
      for (let round = 0; round < 300 && !model.stuck; round++) model.playCalmly(1);
      expect(model.stuck?.zone).toBe(zone);
      expect(model.group.active.filter(({ image }) => image === 0)).toEqual(bound);
      model.finish();
      expect(model.pods.everStranded).toEqual([]);
    }),
    { ...search, numRuns: search.numRuns / 4 },
  );
});

test("idle nodes go before a blocked one, and every other node before one that asks not to be disrupted", () => {
  fc.assert(
    fc.property(unweighted, podsOf("idle", "ordinary", "protected", "blocked"), (setup, pods) => {
      const model = new ModelRollout({ ...setup, pods });
      const kindsLeft = () =>
        model.group.active.filter(({ image }) => image === 0).map(({ id }) => model.pods.kindOn(id));
      const hasBlockedNode = kindsLeft().includes("blocked");
      model.suffer({ kind: "good image" });
      model.playCalmly(120);
      expect(kindsLeft()).not.toContain("idle");
      if (!hasBlockedNode) expect(kindsLeft()).not.toContain("ordinary");
      model.finish();
    }),
    { ...search, numRuns: search.numRuns / 4 },
  );
});
