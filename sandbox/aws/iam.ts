import { z } from "zod";
import { parsePolicy, type Statement } from "./authorisation/policy";
import { AwsError } from "./errors";
import { iamArn, randomHex } from "./identifiers";
import type { Tag } from "./shapes";

export const roleNameShape = z.string().regex(/^[\w+=,.@-]{1,64}$/);
export const profileNameShape = z.string().regex(/^[\w+=,.@-]{1,128}$/);

interface RoleSettings {
  readonly AssumeRolePolicyDocument: unknown;
  readonly Description?: string;
  readonly ManagedPolicyArns?: readonly string[];
  readonly Policies?: readonly { readonly PolicyName: string; readonly PolicyDocument: unknown }[];
  readonly PermissionsBoundary?: string;
  readonly Tags?: readonly Tag[];
}

export interface Role {
  readonly RoleName: string;
  readonly Path: string;
  readonly RoleId: string;
  readonly Arn: string;
  readonly CreateDate: Date;
  settings: RoleSettings;
  /** The statements of its inline policies. */
  statements: readonly Statement[];
}

export interface Profile {
  readonly InstanceProfileName: string;
  readonly Path: string;
  readonly InstanceProfileId: string;
  readonly Arn: string;
  readonly CreateDate: Date;
  role: Role | undefined;
}

const policies = new Set([
  ...[
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKSWorkerNodeMinimalPolicy",
    "AmazonEKS_CNI_Policy",
    "AmazonEKSVPCResourceController",
    "AmazonEC2ContainerRegistryPullOnly",
    "AmazonEC2ContainerRegistryReadOnly",
    "AmazonEC2ReadOnlyAccess",
    "AmazonS3ReadOnlyAccess",
    "AmazonS3FullAccess",
    "AmazonSSMManagedInstanceCore",
    "AWSXRayDaemonWriteAccess",
    "CloudWatchAgentServerPolicy",
    "service-role/AmazonEBSCSIDriverPolicy",
    "service-role/AmazonEFSCSIDriverPolicy",
  ].map((name) => `arn:aws:iam::aws:policy/${name}`),
  iamArn("policy/sandbox-extra"),
  iamArn("policy/sandbox-boundary"),
]);

function trustOf(service: string): object {
  return {
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Principal: { Service: `${service}.amazonaws.com` }, Action: "sts:AssumeRole" }],
  };
}

const trustEc2 = trustOf("ec2");

function noSuchEntity(message: string): AwsError {
  return new AwsError("NoSuchEntity", message, 404);
}

function validatePolicies({ ManagedPolicyArns = [], PermissionsBoundary }: RoleSettings): void {
  const unknown = [...ManagedPolicyArns, PermissionsBoundary].find((arn) => arn !== undefined && !policies.has(arn));
  if (unknown !== undefined) throw noSuchEntity(`Policy ${unknown} does not exist or is not attachable.`);
  if (ManagedPolicyArns.length > 10)
    throw new AwsError("LimitExceeded", "Cannot exceed quota for PoliciesPerRole: 10", 409);
}

const MAX_INLINE_POLICY_CHARACTERS = 10_240;

function parseInlinePolicies(roleName: string, { Policies = [] }: RoleSettings): Statement[] {
  const documents = Policies.map(({ PolicyDocument }) => PolicyDocument);
  const characters = documents.map((document) => JSON.stringify(document).replace(/\s/g, "")).join("").length;
  if (characters > MAX_INLINE_POLICY_CHARACTERS) {
    const message = `Maximum policy size of ${MAX_INLINE_POLICY_CHARACTERS} bytes exceeded for role ${roleName}`;
    throw new AwsError("LimitExceeded", message, 409);
  }
  return documents.flatMap(parsePolicy);
}

/** Roles and instance profiles. As in IAM, their names are case-insensitive. */
export class Iam {
  private readonly roles = new Map<string, Role>();
  private readonly profiles = new Map<string, Profile>();

  constructor() {
    const fixtures = {
      "sandbox-nodes": "/",
      "sandbox-shared": "/",
      "sandbox-windows": "/",
      "sandbox-pathed": "/teams/",
    };
    for (const [name, path] of Object.entries(fixtures)) {
      this.createRole(name, path, { AssumeRolePolicyDocument: trustEc2 });
      this.createProfile(name, path, name);
    }
    this.createRole("sandbox-no-profile", "/", { AssumeRolePolicyDocument: trustEc2 });
  }

  findRole(name: string): Role | undefined {
    return this.roles.get(name.toLowerCase());
  }

  role(name: string): Role {
    const role = this.findRole(name);
    if (!role) throw noSuchEntity(`The role with name ${name} cannot be found.`);
    return role;
  }

  roleByArn(arn: string): Role | undefined {
    const role = this.roles.get(lastSegment(arn));
    return role?.Arn === arn ? role : undefined;
  }

  createRole(RoleName: string, Path: string, settings: RoleSettings): void {
    if (this.roles.has(RoleName.toLowerCase()))
      throw new AwsError("EntityAlreadyExists", `Role with name ${RoleName} already exists.`, 409);
    validatePolicies(settings);
    const identity = { RoleId: `AROA${randomHex(17).toUpperCase()}`, Arn: iamArn(`role${Path}${RoleName}`) };
    const statements = parseInlinePolicies(RoleName, settings);
    const role = { RoleName, Path, ...identity, CreateDate: new Date(), settings, statements };
    this.roles.set(RoleName.toLowerCase(), role);
  }

  updateRole(name: string, settings: RoleSettings): void {
    validatePolicies(settings);
    Object.assign(this.role(name), { settings, statements: parseInlinePolicies(name, settings) });
  }

  /**
   * Sets inline policies by name, and removes those that are null. A role that does not exist is created, and trusts
   * CloudFormation so that it can also be a service role.
   */
  putPolicies(name: string, documents: Readonly<Record<string, unknown>>): void {
    const role = this.findRole(name);
    const kept = role?.settings.Policies?.filter(({ PolicyName }) => !(PolicyName in documents)) ?? [];
    const given = Object.entries(documents).map(([PolicyName, PolicyDocument]) => ({ PolicyName, PolicyDocument }));
    const Policies = [...kept, ...given.filter(({ PolicyDocument }) => PolicyDocument !== null)];
    if (role) this.updateRole(name, { ...role.settings, Policies });
    else this.createRole(name, "/", { AssumeRolePolicyDocument: trustOf("cloudformation"), Policies });
  }

  /** The statements that authorise a role's calls. Throws if a managed policy or a boundary would also have a say. */
  statementsOf(name: string): readonly Statement[] {
    const { settings, statements } = this.role(name);
    const unknown = settings.PermissionsBoundary ?? settings.ManagedPolicyArns?.[0];
    if (unknown !== undefined) throw new Error(`The sandbox does not model what ${unknown} allows the role ${name}`);
    return statements;
  }

  deleteRole(name: string): void {
    if (this.profilesOf(name).length > 0) {
      throw new AwsError("DeleteConflict", "Cannot delete entity, must remove roles from instance profile first.", 409);
    }
    this.roles.delete(name.toLowerCase());
  }

  /** Deletes a role, and creates it again in the same instance profiles. It keeps its ARN, and gets a new id. */
  recreateRole(name: string): void {
    const { RoleName, Path, settings } = this.role(name);
    const profiles = this.profilesOf(name);
    this.roles.delete(name.toLowerCase());
    this.createRole(RoleName, Path, settings);
    for (const profile of profiles) profile.role = this.role(name);
  }

  profile(name: string): Profile {
    const profile = this.findProfile({ Name: name });
    if (!profile) throw noSuchEntity(`Instance Profile ${name} cannot be found.`);
    return profile;
  }

  findProfile({ Arn, Name }: { Arn?: string; Name?: string }): Profile | undefined {
    const profile = this.profiles.get(Arn === undefined ? (Name ?? "").toLowerCase() : lastSegment(Arn));
    return Arn === undefined || profile?.Arn === Arn ? profile : undefined;
  }

  profilesOf(roleName: string): Profile[] {
    const role = this.role(roleName);
    return [...this.profiles.values()].filter((profile) => profile.role === role);
  }

  createProfile(name: string, Path: string, roleName: string): void {
    if (this.findProfile({ Name: name }))
      throw new AwsError("EntityAlreadyExists", `Instance Profile ${name} already exists.`, 409);
    this.profiles.set(name.toLowerCase(), {
      InstanceProfileName: name,
      Path,
      InstanceProfileId: `AIPA${randomHex(17).toUpperCase()}`,
      Arn: iamArn(`instance-profile${Path}${name}`),
      CreateDate: new Date(),
      role: this.role(roleName),
    });
  }

  deleteProfile(name: string): void {
    this.profiles.delete(name.toLowerCase());
  }
}

function lastSegment(arn: string): string {
  return arn.slice(arn.lastIndexOf("/") + 1).toLowerCase();
}
