import { parse } from "yaml";
import { z } from "zod";
import { messageOf, validationError } from "../errors";
import { parseInput } from "../shapes";
import { evaluate } from "./intrinsics";
import { applyParameters, type ParameterValues } from "./parameters";
import type { ResourceType } from "./resource-type";
import { resourceTypes } from "./resources";

const logicalIdShape = z.string().regex(/^[A-Za-z0-9]{1,255}$/);
const definitionShape = z.strictObject({
  Type: z.string(),
  Properties: z.record(z.string(), z.unknown()).default({}),
  Metadata: z.unknown().optional(),
  DeletionPolicy: z.literal("Delete").optional(),
  UpdateReplacePolicy: z.literal("Delete").optional(),
  DependsOn: z.union([z.string(), z.array(z.string())]).default([]),
});
const templateShape = z.strictObject({
  AWSTemplateFormatVersion: z.literal("2010-09-09").optional(),
  Description: z.string().max(1024).optional(),
  Metadata: z.unknown().optional(),
  Resources: z.record(logicalIdShape, definitionShape),
  Outputs: z
    .record(logicalIdShape, z.strictObject({ Value: z.unknown(), Description: z.string().optional() }))
    .default({}),
});

export type ResourceDefinition = z.output<typeof definitionShape> & {
  readonly logicalId: string;
  readonly type: ResourceType;
};

export interface Template extends z.output<typeof templateShape> {
  readonly body: string;
  readonly parameters: ParameterValues;
  /** The resources in dependency order: each comes after the ones that it depends on. */
  readonly ordered: readonly ResourceDefinition[];
}

function formatError(message: string): Error {
  return validationError(`Template format error: ${message}`);
}

function readDocument(body: string): unknown {
  try {
    // CloudFormation refuses YAML aliases.
    return body.trimStart().startsWith("{") ? JSON.parse(body) : parse(body, { logLevel: "error", maxAliasCount: 0 });
  } catch (error) {
    throw formatError(`not well-formed. ${messageOf(error)}`);
  }
}

export function parseTemplate(body: string, parameters: ParameterValues): Template {
  if (Buffer.byteLength(body) > 51_200) {
    throw validationError(
      "1 validation error detected: Value at 'templateBody' failed to satisfy constraint: Member must have length less than or equal to 51200",
    );
  }
  const template = parseInput(templateShape, applyParameters(readDocument(body), parameters));
  const ordered = new Map<string, ResourceDefinition>();

  function visit(logicalId: string, dependents: readonly string[]): ResourceDefinition {
    const known = ordered.get(logicalId);
    if (known) return known;
    if (dependents.includes(logicalId))
      throw validationError(`Circular dependency between resources: [${dependents.join(", ")}]`);
    const resource = template.Resources[logicalId];
    if (!resource)
      throw formatError(`Unresolved resource dependencies [${logicalId}] in the Resources block of the template`);
    const type = resourceTypes.get(resource.Type);
    if (!type) throw formatError(`Unrecognized resource types: [${resource.Type}]`);
    for (const dependency of [resource.DependsOn].flat()) visit(dependency, [...dependents, logicalId]);
    visitReferences([resource.Properties, resource.Metadata], [...dependents, logicalId]);
    const definition = { ...resource, logicalId, type };
    ordered.set(logicalId, definition);
    return definition;
  }

  function visitReferences(value: unknown, dependents: readonly string[]): void {
    const resource = (logicalId: string, attribute: string | undefined): string => {
      const { type } = visit(logicalId, dependents);
      if (attribute === undefined || type.attributes?.[attribute]) return logicalId;
      throw validationError(
        `Template error: resource ${logicalId} does not support attribute type ${attribute} in Fn::GetAtt`,
      );
    };
    evaluate(value, { stackName: "", stackId: "", resource, dynamicReference: String });
  }

  for (const logicalId of Object.keys(template.Resources)) visit(logicalId, []);
  if (ordered.size === 0) throw formatError("At least one Resources member must be defined.");
  visitReferences(template.Outputs, []);
  return { ...template, body, parameters, ordered: [...ordered.values()] };
}

export function requiredCapability({ ordered }: Template): "CAPABILITY_NAMED_IAM" | "CAPABILITY_IAM" | undefined {
  const iam = ordered.filter(({ Type }) => Type.startsWith("AWS::IAM::"));
  if (iam.some(({ Properties }) => "RoleName" in Properties || "InstanceProfileName" in Properties))
    return "CAPABILITY_NAMED_IAM";
  return iam.length > 0 ? "CAPABILITY_IAM" : undefined;
}
