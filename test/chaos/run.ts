import { setTimeout as sleep } from "node:timers/promises";
import { autoscalerActions } from "./autoscaler-actions";
import { historyViolations, stateViolations } from "./checks";
import { reportFailure } from "./failure-report";
import { faultActions } from "./fault-actions";
import { Random } from "./random";
import { userActions } from "./user-actions";
import { World } from "./world";

const MEAN_PAUSE_MS = 1_000;
/** A bound on a group that is stuck, never an expectation. */
const SETTLE_TIMEOUT_MS = 180_000;
/** Two polls of the operator, so that a group that only passes through a good state does not count. */
const CLEAN_LOOKS = 3;

export interface RunOptions {
  seed: number;
  durationMs: number;
  /** Leaves out what the operator may rightly wait long after. */
  quick?: boolean;
}

export interface RunResult {
  actions: number;
  launched: number;
  /** Undefined when every check held. */
  failure?: string;
}

/** The seed fixes the steps and their order. How they interleave with the operator's work differs from run to run. */
export async function runChaos(options: RunOptions): Promise<RunResult> {
  const world = new World();
  try {
    await world.start();
    let actions = 0;
    const violations = await (async () => {
      actions = await disturb(world, options);
      return judge(world);
    })().catch((error: Error) => [`the run broke off: ${error.stack}`]);
    const failure = violations.length > 0 ? await reportFailure(world, options.seed, violations) : undefined;
    return { actions, launched: (await world.controls.report()).launched, failure };
  } finally {
    await world.stop();
  }
}

/** Deals from a shuffled deck, so that a full run meets every kind of trouble. Gives how many steps did something. */
async function disturb(world: World, { seed, durationMs, quick }: RunOptions) {
  const deck = [...userActions, ...autoscalerActions, ...faultActions]
    .filter(({ slow }) => !(quick && slow))
    .flatMap((action) => Array.from({ length: action.copies }, () => action));
  let actions = 0;
  for (let step = 0; step < durationMs / MEAN_PAUSE_MS; step++) {
    const action = new Random(`${seed}/deck/${Math.floor(step / deck.length)}`).shuffle(deck)[step % deck.length]!;
    const random = new Random(`${seed}/step/${step}`);
    const pauseMs = random.between(0, 2 * MEAN_PAUSE_MS);
    const subject = random.shuffle(world.subjects).find(({ deletion }) => !deletion)!;
    const done = await action.run({ world, subject, random });
    if (done) {
      world.note(done);
      actions++;
    }
    await sleep(pauseMs);
    await world.tend();
  }
  return actions;
}

/** Lifts every trouble and checks the groups. Then deletes them, and checks that nothing is left. */
async function judge(world: World) {
  await world.endTroubles();
  let violations = await settle(world);
  if (violations.length === 0) {
    world.note("converged; deleting every group");
    await Promise.all(world.subjects.filter(({ deletion }) => !deletion).map((subject) => world.delete(subject)));
    violations = await settle(world);
  }
  return [...violations, ...(await historyViolations(world))];
}

async function settle(world: World) {
  const deadline = Date.now() + SETTLE_TIMEOUT_MS;
  for (let clean = 0; ; await sleep(1_000)) {
    await world.tend();
    const violations = await stateViolations(world).catch((error: Error) => [`a check broke off: ${error.message}`]);
    const awaited = world.subjects.some(({ deletion }) => deletion?.comesBack);
    clean = violations.length === 0 && !awaited ? clean + 1 : 0;
    if (clean === CLEAN_LOOKS || (violations.length > 0 && Date.now() > deadline)) return violations;
  }
}
