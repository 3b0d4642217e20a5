/** Spaces calls out. Tokens may be overdrawn: the caller is told how long to wait for the one it took. */
export class TokenBucket {
  private tokens: number;
  private filledAt = 0;

  constructor(
    private readonly burst: number,
    private readonly perSecond: number,
  ) {
    this.tokens = burst;
  }

  /** The milliseconds until so many tokens have come. */
  waitMs(now: number, count = 1): number {
    this.tokens = Math.min(this.burst, this.tokens + (Math.max(0, now - this.filledAt) * this.perSecond) / 1000);
    this.filledAt = now;
    return (Math.max(0, count - this.tokens) * 1000) / this.perSecond;
  }

  /** Takes a token and gives the milliseconds until it may be used. */
  take(now: number): number {
    const waitMs = this.waitMs(now);
    this.tokens -= 1;
    return waitMs;
  }
}
