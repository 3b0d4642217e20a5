interface Bounds {
  minSize: number;
  maxSize: number;
}

/** The longest that a fault makes a read lag. */
export const MAX_STALE_SECONDS = 8;

const clamp = (capacity: number, { minSize, maxSize }: Bounds) => Math.max(minSize, Math.min(maxSize, capacity));

/** The range in which a group's desired capacity may end up, given every resize and every scaling call. */
export class DesiredRange {
  private min: number;
  private max: number;
  /** Earlier bounds that a stack may still apply, followed by the spec's current ones. */
  private bounds: Bounds[];
  /** Each scaling call, with the range that a read from just before it leads to. */
  private readonly scalings: { at: number; min: number; max: number }[] = [];

  constructor({ minSize, maxSize }: Bounds) {
    this.min = this.max = minSize;
    this.bounds = [{ minSize, maxSize }];
  }

  resized({ minSize, maxSize }: Bounds) {
    this.bounds.push({ minSize, maxSize });
  }

  /** For a group at rest the capacity is exact. Otherwise it may include up to `surge`, which the operator removes. */
  scaled(capacity: number, { from, at, atRest, surge }: { from: number; at: number; atRest: boolean; surge: number }) {
    this.scalings.push({ at, min: atRest ? from : from - surge, max: from });
    this.min = atRest ? capacity : capacity - surge;
    this.max = capacity;
    if (atRest) this.bounds = this.bounds.slice(-1);
  }

  /**
   * The operator set desired capacity on a read that AWS answered with an old state. AWS has no conditional update, so
   * that undoes the scaling calls which the read hid. A later scaling call makes the range exact again.
   */
  wroteOnStaleRead(readAt: number) {
    if (this.scalings.some(({ at }) => at > readAt)) return;
    const hidden = this.scalings.filter(({ at }) => at >= readAt - MAX_STALE_SECONDS * 1000);
    this.min = Math.min(this.min, ...hidden.map(({ min }) => min));
    this.max = Math.max(this.max, ...hidden.map(({ max }) => max));
  }

  /** Bounds that were replaced may or may not have reached AWS. The last ones must have. */
  get expected() {
    const last = this.bounds.at(-1)!;
    return {
      min: clamp(Math.min(this.min, ...this.bounds.map(({ maxSize }) => maxSize)), last),
      max: clamp(Math.max(this.max, ...this.bounds.map(({ minSize }) => minSize)), last),
    };
  }
}
