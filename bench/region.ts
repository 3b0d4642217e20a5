import { adviceLatency, adviseAll, flood } from "./advice";
import { measureAdvisor } from "./advisor";
import { churn } from "./churn";
import { buildFleet, type Fleet, measureRest, measureRestart, type Rest, type Restart } from "./fleet";
import { usageOf } from "./process-usage";
import { Rig, type Row } from "./rig";

export interface Durations {
  readonly restMinutes: number;
  readonly churnMinutes: number;
}

interface Figures {
  readonly fleet: Fleet;
  readonly rest: Rest;
  readonly restart: Restart;
}

type Measures = Record<string, (figures: Figures) => number>;

const RUNNING: Measures = {
  "calls at rest": ({ rest }) => rest.callsAMinute,
  "CPU at rest": ({ rest }) => rest.cpuPercent,
  "restart time": ({ restart }) => restart.reconciledMs,
  "restart calls": ({ restart }) => restart.calls,
  memory: ({ fleet }) => fleet.peakMiB,
};
const MAKING: Measures = {
  time: ({ fleet }) => fleet.builtInMs,
  calls: ({ fleet }) => fleet.buildCalls,
  CPU: ({ fleet }) => fleet.cpuMs,
};

/** Tells each row as soon as it is measured, since the whole takes over half an hour. */
export async function wholeRegion(
  { restMinutes, churnMinutes }: Durations,
  tell: (...rows: Row[]) => void,
): Promise<void> {
  const whole = await Rig.use({ workloads: false }, async (rig) => {
    const fleet = await buildFleet(rig, 500);
    const restart = await measureRestart(rig, 500);
    tell(restartRow(restart));
    tell(await adviceLatency(rig, fleet));
    tell(...(await flood(rig, fleet)));
    const rest = await measureRest(rig, restMinutes);
    tell(...restRows(rest));
    tell(await churn(rig, fleet, churnMinutes));
    tell(await adviseAll(rig, fleet));
    tell(memoryRow(rest, Math.max(fleet.peakMiB, usageOf(rig.operator).peakMiB)));
    tell(await measureAdvisor(rig, 500));
    return { fleet, restart, rest };
  });
  const tenth = await Rig.use({ workloads: false }, async (rig) => {
    const fleet = await buildFleet(rig, 50);
    return { fleet, restart: await measureRestart(rig, 50), rest: await measureRest(rig, 1) };
  });
  tell(growth("running", RUNNING, tenth, whole), growth("making them", MAKING, tenth, whole));
}

function restRows(rest: Rest): Row[] {
  return [
    {
      work: "500 groups at rest: AWS calls",
      measured: `${rest.callsAMinute.toFixed(1)} a minute, ${rest.worstMinute} in the worst`,
      target: "30",
      met: rest.worstMinute <= 30,
    },
    { work: "500 groups at rest: writes", measured: `${rest.writes}`, target: "0", met: rest.writes === 0 },
    {
      work: "500 groups at rest: CPU",
      measured: `${rest.cpuPercent.toFixed(1)}% of a core`,
      target: "3%",
      met: rest.cpuPercent < 3,
    },
  ];
}

function memoryRow(rest: Rest, peakMiB: number): Row {
  const measured = `${rest.residentMiB} MiB at rest; peak ${peakMiB} over the whole run`;
  return { work: "500 groups: memory", measured, target: "250 MiB", met: peakMiB <= 250 };
}

function restartRow({ readyMs, reconciledMs, calls, writes }: Restart): Row {
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
  return {
    work: "Restart at 500 groups",
    measured: `ready in ${seconds(readyMs)}, all reconciled in ${seconds(reconciledMs)}; ${calls} calls, ${writes} writes`,
    target: "10 s, 100 calls, no write",
    met: readyMs <= 10_000 && calls <= 100 && writes === 0,
  };
}

function growth(work: string, figures: Measures, tenth: Figures, whole: Figures): Row {
  const ratios = Object.entries(figures).map(([name, of]) => ({ name, ratio: of(whole) / of(tenth) }));
  return {
    work: `500 groups against 50, ${work}`,
    measured: ratios.map(({ name, ratio }) => `${name} ${ratio.toFixed(1)} x`).join(", "),
    target: "10 x",
    met: ratios.every(({ ratio }) => ratio <= 10),
  };
}
