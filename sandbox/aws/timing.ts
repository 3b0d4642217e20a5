import { z } from "zod";
import { duration } from "../duration";

/** How long the simulated services take. `PUT /_sandbox/timing` changes these values while the simulator runs. */
export const timingShape = z.strictObject({
  /** The duration of a stack operation, not counting the time that it waits for its resources. */
  stackOperationMs: duration,
  /** How long CloudFormation waits for a scaling group to reach its desired capacity. */
  capacityWaitMs: duration,
  /** The delay before Auto Scaling reacts to a change. */
  reactMs: duration,
  /** How long a new instance stays `Pending`. */
  launchMs: duration,
  /** The delay before Auto Scaling tries the next zone after a failed launch. */
  nextZoneMs: duration,
  /** How long launches must keep failing before Auto Scaling suspends the `Launch` process. */
  suspendLaunchMs: duration,
  /** The delay before Auto Scaling retries a launch that has failed in every zone. */
  launchRetryMs: duration.min(10),
  /** How long an instance takes to shut down. */
  terminateMs: duration,
  /** How long a scaling group goes on listing a terminated instance. */
  lingerMs: duration,
  /** The real length of one second of a lifecycle hook's timeout. A lower value makes hooks expire sooner. */
  hookSecondMs: duration.max(1000),
});

export type Timing = z.output<typeof timingShape>;

export const DEFAULT_TIMING: Readonly<Timing> = {
  stackOperationMs: 600,
  capacityWaitMs: 300_000,
  reactMs: 50,
  launchMs: 400,
  nextZoneMs: 50,
  suspendLaunchMs: 86_400_000,
  launchRetryMs: 5000,
  terminateMs: 500,
  lingerMs: 1000,
  hookSecondMs: 1000,
};
