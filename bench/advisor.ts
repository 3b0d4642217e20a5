import { join } from "node:path";
import { request } from "undici";
import { processEnvironment } from "../sandbox/environment";
import { BUILT_COMMAND } from "../sandbox/operator";
import { Daemon } from "../sandbox/programs/daemon";
import { freePort } from "../sandbox/programs/ports";
import { usageOf } from "./process-usage";
import { progress, type Rig, type Row } from "./rig";

const ROUNDS = 10;
const REQUESTED_MIB = 192;

/** Runs rounds one after the other, with the operator stopped so that the calls are the advisor's alone. */
export async function measureAdvisor(rig: Rig, size: number): Promise<Row> {
  progress(`${ROUNDS} rounds of the advisor`);
  await rig.operator.stop();
  const { dir, env } = rig.sandbox;
  const address = `127.0.0.1:${await freePort()}`;
  const metric = async (name: string): Promise<number> => {
    const text = await (await request(`http://${address}/metrics`, { reset: true })).body.text();
    const line = text.split("\n").find((one) => one.startsWith(`ig_advisor_${name} `));
    return Number(line?.split(" ")[1] ?? 0);
  };
  const calls = await rig.recordCalls();
  const advisor = new Daemon(
    [process.execPath, BUILT_COMMAND, "advise", "--interval", "5s", "--metrics-addr", address],
    join(dir, "advisor.log"),
    processEnvironment({ ...env, KUBECONFIG: env.ADVISOR_KUBECONFIG, AWS_ACCESS_KEY_ID: "sandbox-advisor" }),
  );
  try {
    for (let round = 1; round <= ROUNDS; round++) {
      await advisor.waitUntil(async () => (await metric('rounds_total{outcome="ok"}')) >= round);
    }
    const { cpuMs, peakMiB } = usageOf(advisor);
    const advised = (await metric('groups{decision="spot"}')) + (await metric('groups{decision="on-demand"}'));
    const each = (total: number): string => (total / ROUNDS).toFixed(1);
    return {
      work: `The advisor, on ${advised} groups`,
      measured: `peak ${peakMiB} MiB; ${each(cpuMs / 1000)} s of CPU and ${each((await calls()).length)} calls a round`,
      target: `its request, ${REQUESTED_MIB} MiB`,
      met: advised === size && peakMiB <= REQUESTED_MIB,
    };
  } finally {
    await advisor.kill();
  }
}
