import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { ClusterAccess } from "../machines";
import { CLUSTER_SECURITY_GROUP, subnets, VPC_ID } from "./ec2/network";
import { AwsError } from "./errors";
import type { Iam } from "./iam";
import {
  ACCOUNT_ID,
  CLUSTER_NAME,
  ELSEWHERE_OIDC_ISSUER,
  iamArn,
  OIDC_ISSUER,
  regionalArn,
  SERVICE_CIDR,
} from "./identifiers";

const clusterSettingsShape = z.strictObject({
  authenticationMode: z.enum(["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"]),
  version: z.string().regex(/^1\.\d+$/),
  /** If true, EKS describes the cluster with another API server than the sandbox's. */
  elsewhere: z.boolean(),
});
export const clusterChangeShape = clusterSettingsShape.partial().extend({ name: z.string().default(CLUSTER_NAME) });
export const entryTypeShape = z.enum(["STANDARD", "EC2_LINUX", "EC2_WINDOWS"]).default("STANDARD");

const ELSEWHERE_API_SERVER = {
  endpoint: "https://sandbox-elsewhere.invalid",
  certificateAuthority: Buffer.from("The certificate authority of another cluster").toString("base64"),
  issuer: ELSEWHERE_OIDC_ISSUER,
};

export interface AccessEntry {
  readonly clusterName: string;
  readonly principalArn: string;
  readonly accessEntryArn: string;
  readonly type: string;
  readonly createdAt: number;
  readonly roleId: string;
  readonly token: string | undefined;
  tags: Record<string, string>;
}

export class Cluster implements ClusterAccess {
  readonly settings: z.output<typeof clusterSettingsShape> = {
    authenticationMode: "API_AND_CONFIG_MAP",
    version: "1.34",
    elsewhere: false,
  };
  private readonly createdAt = Date.now() / 1000;
  private readonly entries = new Map<string, AccessEntry>();

  constructor(
    readonly name: string,
    private readonly iam: Iam,
    private readonly endpoint: string,
    private readonly certificateAuthority: string,
  ) {}

  authenticationMode(): ReturnType<ClusterAccess["authenticationMode"]> {
    return this.settings.authenticationMode;
  }

  accessEntryType(roleArn: string): string | undefined {
    const entry = this.entries.get(roleArn);
    // EKS ties an entry to the role's id. The entry stops working when the role is deleted, even if a new role gets the
    // same name.
    const isEffective =
      this.authenticationMode() !== "CONFIG_MAP" && entry?.roleId === this.iam.roleByArn(roleArn)?.RoleId;
    return isEffective ? entry?.type : undefined;
  }

  cluster(): ReturnType<ClusterAccess["cluster"]> {
    const { endpoint, certificateAuthority } = this;
    return { name: this.name, endpoint, certificateAuthority, serviceCidr: SERVICE_CIDR };
  }

  describe(): object {
    const { name, endpoint, certificateAuthority } = this;
    const apiServer = this.settings.elsewhere
      ? ELSEWHERE_API_SERVER
      : { endpoint, certificateAuthority, issuer: OIDC_ISSUER };
    return {
      name,
      arn: regionalArn("eks", `cluster/${name}`),
      createdAt: this.createdAt,
      version: this.settings.version,
      platformVersion: "eks.1",
      status: "ACTIVE",
      endpoint: apiServer.endpoint,
      roleArn: iamArn("role/sandbox-cluster"),
      certificateAuthority: { data: apiServer.certificateAuthority },
      identity: { oidc: { issuer: apiServer.issuer } },
      kubernetesNetworkConfig: { serviceIpv4Cidr: SERVICE_CIDR, ipFamily: "ipv4" },
      resourcesVpcConfig: {
        vpcId: VPC_ID,
        subnetIds: subnets.slice(0, 3).map(({ SubnetId }) => SubnetId),
        securityGroupIds: [],
        clusterSecurityGroupId: CLUSTER_SECURITY_GROUP,
        endpointPublicAccess: true,
        endpointPrivateAccess: true,
      },
      accessConfig: { authenticationMode: this.authenticationMode() },
      tags: {},
    };
  }

  accessEntries(): Map<string, AccessEntry> {
    if (this.authenticationMode() === "CONFIG_MAP") {
      const modes = "[API, API_AND_CONFIG_MAP]";
      throw new AwsError(
        "InvalidRequestException",
        `The cluster's authentication mode must be set to one of ${modes} to perform this operation.`,
      );
    }
    return this.entries;
  }

  findEntry(principalArn: string): AccessEntry | undefined {
    return this.entries.get(principalArn);
  }

  entry(principalArn: string): AccessEntry {
    const entry = this.accessEntries().get(principalArn);
    if (!entry) throw new AwsError("ResourceNotFoundException", "The specified principalArn could not be found.", 404);
    return entry;
  }

  createEntry(wanted: Pick<AccessEntry, "principalArn" | "type" | "tags" | "token">): AccessEntry {
    const existing = this.accessEntries().get(wanted.principalArn);
    if (existing?.token !== undefined && existing.token === wanted.token) return existing;
    if (existing)
      throw new AwsError(
        "ResourceInUseException",
        "The specified access entry resource is already in use on this cluster.",
        409,
      );
    const role = this.iam.roleByArn(wanted.principalArn);
    if (!role)
      throw new AwsError("InvalidParameterException", "The specified principalArn is invalid: invalid principal.");
    const accessEntryArn = regionalArn(
      "eks",
      `access-entry/${this.name}/role/${ACCOUNT_ID}/${role.RoleName}/${randomUUID()}`,
    );
    const entry = {
      ...wanted,
      clusterName: this.name,
      accessEntryArn,
      createdAt: Date.now() / 1000,
      roleId: role.RoleId,
    };
    this.entries.set(entry.principalArn, entry);
    return entry;
  }

  deleteEntry(principalArn: string): void {
    this.entries.delete(principalArn);
  }
}
