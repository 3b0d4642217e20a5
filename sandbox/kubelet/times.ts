import { z } from "zod";
import { duration } from "../duration";

/** How long things take on a node. `PUT /_sandbox/kubelets` changes these values while the sandbox runs. */
export const timesSchema = z.strictObject({
  bootMs: duration,
  podShutdownMs: duration,
  /** The time between renewals of a node's Lease. Zero sends none. */
  heartbeatMs: duration,
  /** The time between reports of a node's status while nothing changes. Zero sends none. */
  statusReportMs: duration,
  /** How long after a kubelet stops its Node's conditions become Unknown. */
  notReadyMs: duration,
  /** How long after a node joins its agents remove their start-up taints. */
  startupTaintMs: duration,
  /** How long a Node lists a volume as in use after the last pod that used it has stopped. */
  volumeUnmountMs: duration,
  /** How long EBS takes to detach a volume that is no longer in use. */
  volumeDetachMs: duration,
});

export type Times = z.infer<typeof timesSchema>;

/** Heartbeats have a real kubelet's rates if a controller reads them, and are otherwise off. */
export function defaultTimes(hasControllers: boolean): Times {
  return {
    bootMs: 500,
    podShutdownMs: 200,
    heartbeatMs: hasControllers ? 10_000 : 0,
    statusReportMs: hasControllers ? 300_000 : 0,
    notReadyMs: 0,
    startupTaintMs: 500,
    volumeUnmountMs: 100,
    volumeDetachMs: 200,
  };
}
