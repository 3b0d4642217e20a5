import { z } from "zod";
import { validationError } from "../errors";
import { parseInput, text } from "../shapes";
import { evaluate } from "./intrinsics";

export type ParameterValues = Readonly<Record<string, string>>;

const parameterShape = z.strictObject({
  Type: z.enum(["String", "CommaDelimitedList"]),
  Default: text.optional(),
  Description: z.string().max(4000).optional(),
  AllowedPattern: z.string().optional(),
  ConstraintDescription: z.string().optional(),
});
const conditionalShape = z.record(z.string(), z.looseObject({ Condition: z.string().optional() }));
const documentShape = z.looseObject({
  Parameters: z.record(z.string(), parameterShape).default({}),
  Conditions: z.record(z.string(), z.unknown()).default({}),
  Resources: conditionalShape,
  Outputs: conditionalShape.default({}),
});
const ifShape = z.tuple([z.string(), z.unknown(), z.unknown()]);
const subShape = z.preprocess(
  (argument) => (typeof argument === "string" ? [argument, {}] : argument),
  z.tuple([z.string(), z.record(z.string(), z.unknown())]),
);
const conditionShape = z.union([
  z.strictObject({ "Fn::Equals": z.tuple([z.unknown(), z.unknown()]) }),
  z.strictObject({ "Fn::Not": z.tuple([z.unknown()]) }),
]);

interface Known {
  readonly parameters: ReadonlyMap<string, string | string[]>;
  readonly conditions: ReadonlyMap<string, boolean>;
}

/**
 * Returns the template with its parameters filled in and its conditions decided. CloudFormation also does this first,
 * so the rest of the simulator never sees a parameter or a condition.
 */
export function applyParameters(document: unknown, given: ParameterValues): unknown {
  const { Parameters, Conditions, Resources, Outputs, ...rest } = parseInput(documentShape, document);
  const parameters = resolveParameters(Parameters, given);
  const conditions = new Map(
    Object.entries(Conditions).map(([name, condition]) => [
      name,
      holds(substitute(condition, { parameters, conditions: new Map() })),
    ]),
  );
  const known = { parameters, conditions };
  return { ...rest, Resources: included(Resources, known), Outputs: included(Outputs, known) };
}

function resolveParameters(
  declared: Record<string, z.output<typeof parameterShape>>,
  given: ParameterValues,
): Known["parameters"] {
  const unknown = Object.keys(given).filter((name) => !Object.hasOwn(declared, name));
  if (unknown.length > 0) throw validationError(`Parameters: [${unknown.join(", ")}] do not exist in the template`);
  return new Map(
    Object.entries(declared).map(([name, { Type, Default, AllowedPattern, ConstraintDescription }]) => {
      const written = given[name] ?? Default;
      if (written === undefined) throw validationError(`Parameters: [${name}] must have values`);
      const value = Type === "String" ? written : written.split(",").map((item) => item.trim());
      if (AllowedPattern && ![value].flat().every((item) => new RegExp(`^(?:${AllowedPattern})$`).test(item))) {
        const constraint = ConstraintDescription ?? `must match pattern ${AllowedPattern}`;
        throw validationError(`Parameter ${name} failed to satisfy constraint: ${constraint}`);
      }
      return [name, value];
    }),
  );
}

function holds(condition: unknown): boolean {
  const call = parseInput(conditionShape, condition);
  if ("Fn::Not" in call) return !holds(call["Fn::Not"][0]);
  const resource = (name: string): never => {
    throw validationError(`Template format error: Unresolved dependencies [${name}] in the Conditions block`);
  };
  const scope = { stackName: "", stackId: "", resource, dynamicReference: resource };
  const [left, right] = call["Fn::Equals"].map((side) => parseInput(text, evaluate(side, scope)));
  return left === right;
}

function isMet(name: string, { conditions }: Known): boolean {
  const result = conditions.get(name);
  if (result === undefined) throw validationError(`Template error: unresolved condition dependency ${name}`);
  return result;
}

function included(section: z.output<typeof conditionalShape>, known: Known): object {
  return Object.fromEntries(
    Object.entries(section).flatMap(([name, { Condition, ...entry }]) =>
      Condition === undefined || isMet(Condition, known) ? [[name, substitute(entry, known)]] : [],
    ),
  );
}

function substitute(value: unknown, known: Known): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => substitute(item, known));
  const entries: [string, unknown][] = Object.entries(value);
  const [name, argument] = entries.length === 1 ? (entries[0] ?? []) : [];
  if (name === "Ref") return known.parameters.get(String(argument)) ?? value;
  if (name === "Fn::If") {
    const [condition, whenTrue, whenFalse] = parseInput(ifShape, argument);
    return substitute(isMet(condition, known) ? whenTrue : whenFalse, known);
  }
  if (name === "Fn::Sub" && known.parameters.size > 0) {
    const [pattern, variables] = parseInput(subShape, substitute(argument, known));
    const used = [...known.parameters].filter(([parameter]) => pattern.includes(`\${${parameter}}`));
    return { "Fn::Sub": [pattern, { ...Object.fromEntries(used), ...variables }] };
  }
  return Object.fromEntries(entries.map(([key, field]) => [key, substitute(field, known)]));
}
