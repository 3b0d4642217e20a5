import { isRecord } from "../schema/fields";
import { fieldPath, type Report } from "./problems";

/** Control characters other than tabs and line ends, and halves of surrogate pairs. */
export const UNPRINTABLE = /[^\P{Cc}\t\r\n]|\p{Cs}/u;

/** CloudFormation has no escape for a dynamic reference, and would read a secret with the stack's rights. */
export const DYNAMIC_REFERENCE = /\{\{resolve:/i;

/** This text goes to Kubernetes, never to CloudFormation. */
const HANDOVER_TEXT = "strategy.crd.spec";

export function textProblem(text: string): string | undefined {
  if (DYNAMIC_REFERENCE.test(text)) return "cannot hold {{resolve:, which CloudFormation would replace with a secret";
  return UNPRINTABLE.test(text) ? "cannot hold control characters" : undefined;
}

/** Checks every string in a spec, so that no new field can be forgotten. */
export function checkTexts(value: unknown, report: Report, path: readonly PropertyKey[] = []): void {
  if (typeof value === "string") {
    const problem = textProblem(value);
    if (problem !== undefined && fieldPath(path) !== HANDOVER_TEXT) report(fieldPath(path), problem);
  } else if (Array.isArray(value)) {
    value.forEach((item, index) => checkTexts(item, report, [...path, index]));
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) checkTexts(item, report, [...path, key]);
  }
}
