import { z } from "zod";

/** A time in milliseconds that a control accepts. It is at most one day. */
export const duration = z.number().min(0).max(86_400_000);
