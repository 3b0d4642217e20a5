import { z } from "zod";

export const spotRuleShape = z.strictObject({
  available: z.boolean().optional(),
  price: z.union([z.string(), z.number()]).transform(Number).pipe(z.number().positive()).optional(),
  /** If true, a launch that finds no capacity is not recorded as a failed scaling activity. */
  silent: z.boolean().optional(),
  instanceType: z.string().optional(),
  zone: z.string().optional(),
  scalingGroup: z.string().optional(),
});

type Rule = z.output<typeof spotRuleShape>;
export type Pool = Pick<Rule, "instanceType" | "zone" | "scalingGroup">;

export function covers(scope: Pool, pool: Pool): boolean {
  return (["instanceType", "zone", "scalingGroup"] as const).every(
    (key) => scope[key] === undefined || scope[key] === pool[key],
  );
}

/**
 * The price and availability of spot capacity. For each field, the latest matching rule that sets it wins. A rule that
 * sets `available` without `silent` also resets `silent` to false.
 */
export class SpotMarket {
  private readonly rules: Rule[] = [];

  set(rule: Rule): void {
    this.rules.push(rule);
  }

  quote(pool: Pool): { available: boolean; silent: boolean; price: number } {
    const quote = { available: true, silent: false, price: 0.005 };
    for (const rule of this.rules) {
      if (!covers(rule, pool)) continue;
      quote.silent = rule.silent ?? (rule.available === undefined && quote.silent);
      quote.available = rule.available ?? quote.available;
      quote.price = rule.price ?? quote.price;
    }
    return quote;
  }
}
