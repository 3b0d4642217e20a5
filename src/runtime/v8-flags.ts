import { setFlagsFromString } from "node:v8";

// Set here, since a `bin` cannot pass flags to Node. V8's defaults suit a busy server on a large machine: they would let
// an operator that holds 30 MiB of objects grow to several times that.
setFlagsFromString("--optimize-for-size");
setFlagsFromString("--semi-space-growth-factor=1");
// Optimising undici's WebAssembly HTTP parser takes 30 MiB for a moment, and saves nothing at our rates.
setFlagsFromString("--no-wasm-tier-up");
setFlagsFromString("--no-wasm-dynamic-tiering");
// The optimising compiler costs 14 MiB, and a small fleet gains nothing from it.
setFlagsFromString("--no-opt");

let fast = false;

/**
 * Worth its memory for a large fleet, whose full collections would otherwise come often and stop everything. The young
 * generation stays small: let grow, it takes 95 MiB on Node 24.
 */
export function favourSpeed(): void {
  if (fast) return;
  fast = true;
  setFlagsFromString("--opt");
  setFlagsFromString("--no-optimize-for-size");
  setFlagsFromString("--heap-growing-percent=30");
}
