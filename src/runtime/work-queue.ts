import { onAbort } from "./abort";
import type { Clock } from "./clock";

/** Quickest first: what endangers pods or capacity, then what somebody is waiting for, then the rest. */
const LANES = ["urgent", "prompt", "ordinary"] as const;
export type Lane = (typeof LANES)[number];

export interface Work {
  readonly key: string;
  readonly lane: Lane;
}

interface Delay {
  readonly at: number;
  readonly cancel: () => void;
  lane: Lane;
}

/** Keys that need a reconcile. A key waits at most once, and is never handed out while it is in flight. */
export class WorkQueue {
  private readonly due: Record<Lane, Set<string>> = { urgent: new Set(), prompt: new Set(), ordinary: new Set() };
  private readonly inFlight = new Set<string>();
  /** Keys that were added while in flight. */
  private readonly addedMeanwhile = new Map<string, Lane>();
  private readonly delays = new Map<string, Delay>();
  private readonly takers = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  /** The keys that are due and not yet handed out. */
  get depth(): number {
    return LANES.reduce((sum, lane) => sum + this.due[lane].size, this.addedMeanwhile.size);
  }

  /** Of several additions of one key, the quickest lane and the earliest delay are kept. */
  add(key: string, { afterMs = 0, lane = "ordinary" }: { afterMs?: number; lane?: Lane } = {}): void {
    if (afterMs > 0) return this.delay(key, afterMs, lane);
    if (this.inFlight.has(key)) return void this.addedMeanwhile.set(key, quicker(lane, this.addedMeanwhile.get(key)));
    const waitingIn = LANES.find((one) => this.due[one].has(key));
    if (quicker(lane, waitingIn) === waitingIn) return;
    if (waitingIn) this.due[waitingIn].delete(key);
    this.due[lane].add(key);
    for (const wake of this.takers) wake();
  }

  /** The next key, which is in flight until `done`; undefined once the signal has fired. */
  async take(signal: AbortSignal): Promise<Work | undefined> {
    while (!signal.aborted) {
      for (const lane of LANES) {
        const [key] = this.due[lane];
        if (key === undefined) continue;
        this.due[lane].delete(key);
        this.inFlight.add(key);
        return { key, lane };
      }
      await this.nextAddition(signal);
    }
    return undefined;
  }

  done(key: string): void {
    this.inFlight.delete(key);
    const lane = this.addedMeanwhile.get(key);
    if (this.addedMeanwhile.delete(key)) this.add(key, { lane });
  }

  /** Drops the delayed keys, whose timers would keep a stopping process alive. */
  cancelDelays(): void {
    for (const { cancel } of this.delays.values()) cancel();
    this.delays.clear();
  }

  private delay(key: string, afterMs: number, lane: Lane): void {
    const at = this.clock.now() + afterMs;
    const other = this.delays.get(key);
    if (other && other.at <= at) {
      other.lane = quicker(lane, other.lane);
      return;
    }
    other?.cancel();
    const delay: Delay = {
      at,
      lane: quicker(lane, other?.lane),
      cancel: this.clock.after(afterMs, () => {
        this.delays.delete(key);
        this.add(key, { lane: delay.lane });
      }),
    };
    this.delays.set(key, delay);
  }

  private async nextAddition(signal: AbortSignal): Promise<void> {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => (wake = resolve));
    this.takers.add(wake);
    const stopListening = onAbort(signal, wake);
    await woken;
    stopListening();
    this.takers.delete(wake);
  }
}

function quicker(lane: Lane, other: Lane = "ordinary"): Lane {
  return LANES.indexOf(lane) < LANES.indexOf(other) ? lane : other;
}
