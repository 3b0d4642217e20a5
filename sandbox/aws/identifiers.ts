import { randomBytes } from "node:crypto";

export const REGION = "us-west-2";
export const ACCOUNT_ID = "123456789012";
export const CLUSTER_NAME = "sandbox";
export const SERVICE_CIDR = "10.100.0.0/16";
/** A second cluster in the account. The sandbox does not run its API server, so its nodes never join. */
export const ELSEWHERE_CLUSTER_NAME = "sandbox-elsewhere";
/** The issuer of the service account tokens of the sandbox's API server. */
export const OIDC_ISSUER = `https://oidc.eks.${REGION}.amazonaws.com/id/00000000000000000000000000000001`;
export const ELSEWHERE_OIDC_ISSUER = `https://oidc.eks.${REGION}.amazonaws.com/id/00000000000000000000000000000002`;

export function regionalArn(service: string, resource: string): string {
  return `arn:aws:${service}:${REGION}:${ACCOUNT_ID}:${resource}`;
}

export function iamArn(resource: string): string {
  return `arn:aws:iam::${ACCOUNT_ID}:${resource}`;
}

export function randomHex(length: number): string {
  return randomBytes(length).toString("hex").slice(0, length);
}
