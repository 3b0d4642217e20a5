import { z } from "zod";
import { duration } from "../duration";

/** The model's calls have this key, so the call log tells them from the operator's. */
export const AUTOSCALER_ACCESS_KEY = "cluster-autoscaler";

/** `PUT /_sandbox/autoscaler` changes these values while the model runs. */
export const autoscalerSettingsSchema = z.strictObject({
  paused: z.boolean(),
  scanIntervalMs: duration.min(50),
  /** How long it goes on using one read of the scaling groups. */
  cacheMs: duration,
  /** How long it waits for an instance to launch, and for an instance to join. */
  maxNodeProvisionMs: duration,
  /** How long it leaves a group alone after its own scale-up has failed. */
  backoffMs: duration,
  scaleDownUnneededMs: duration,
  scaleDownDelayAfterAddMs: duration,
});

export type AutoscalerSettings = z.infer<typeof autoscalerSettingsSchema>;

/** Each time is a tenth of cluster-autoscaler's own default. */
export const DEFAULT_AUTOSCALER_SETTINGS: Readonly<AutoscalerSettings> = {
  paused: false,
  scanIntervalMs: 1000,
  cacheMs: 6000,
  maxNodeProvisionMs: 90_000,
  backoffMs: 30_000,
  scaleDownUnneededMs: 60_000,
  scaleDownDelayAfterAddMs: 60_000,
};
