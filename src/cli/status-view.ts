import type { InstanceGroup } from "../api/instance-group";
import { POLICIES_PATH, type PolicyManifest } from "../api/policy";
import type { KubeClient } from "../kube/client";
import { hasStatus } from "../kube/kube-error";
import { NODES_PATH } from "../kube/nodes";
import type { KubeNode } from "../kube/objects";
import { GROUP_LABEL, groupLabelOf } from "../provisioners/group-label";
import { UserError } from "../runtime/user-error";
import { groupNotFound, type NamespaceFlags, noGroupsText } from "./namespace-flags";
import { jsonText, printNotice } from "./output";
import { NEVER_ABORTED } from "./signals";
import { groupReportOf, nodeReportOf } from "./status-report";
import { groupTable, groupText, policyTable } from "./status-text";

export interface StatusFlags extends NamespaceFlags {
  readonly output: string;
  readonly watch?: boolean;
}

export interface StatusView {
  readonly kube: KubeClient;
  readonly namespace: string | undefined;
  readonly flags: StatusFlags;
}

const NODES_FORBIDDEN = "You do not have permission to list Nodes, so only the node counts are shown.";

export function groupNamed(
  name: string,
  groups: readonly InstanceGroup[],
  namespace: string | undefined,
): InstanceGroup {
  const [group, another] = groups.filter(({ metadata }) => metadata.name === name);
  if (!group) throw groupNotFound(name, namespace);
  if (another) throw new UserError(`Several namespaces have a group named ${name}. Give namespace/${name}.`);
  return group;
}

export async function describeGroups(
  { kube, namespace, flags }: StatusView,
  groups: readonly InstanceGroup[],
): Promise<string> {
  const reports = groups.map(groupReportOf);
  if (flags.output === "json") return jsonText(reports);
  const policies = flags.allNamespaces ? await readablePolicies(kube) : [];
  const layout = { withNamespace: namespace === undefined, withProgress: flags.watch === true };
  const parts = [
    // A redraw clears the screen, so a notice that was printed beforehand would be lost.
    flags.watch && reports.length === 0 && noGroupsText(namespace),
    reports.length > 0 && groupTable(reports, layout),
    policies.length > 0 && policyTable(policies),
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** It lists the group's Nodes unless it is given them. */
export async function describeGroup(
  { kube, flags }: StatusView,
  group: InstanceGroup,
  watchedNodes?: readonly KubeNode[],
): Promise<string> {
  const report = groupReportOf(group);
  const nodes = (watchedNodes ?? (await listNodes(kube, group)))?.map((node) => nodeReportOf(node, group));
  if (!nodes && !flags.watch) printNotice(NODES_FORBIDDEN);
  if (flags.output === "json") return jsonText({ ...report, nodes });
  const text = groupText(report, nodes ?? []);
  // A redraw clears the screen, so the notice has to be part of the text.
  return !nodes && flags.watch ? `${text}\n\n${NODES_FORBIDDEN}` : text;
}

/** The CRD of policies is optional, and so is the right to read them. */
async function readablePolicies(kube: KubeClient): Promise<PolicyManifest[]> {
  try {
    return await kube.list<PolicyManifest>(POLICIES_PATH, {}, NEVER_ABORTED);
  } catch (error) {
    if (hasStatus(error, 403, 404)) return [];
    throw error;
  }
}

export function nodeSelectorOf(group: InstanceGroup): string {
  return `${GROUP_LABEL}=${groupLabelOf(group)}`;
}

/** Returns undefined if the user is allowed to read groups but not to list Nodes. */
async function listNodes(kube: KubeClient, group: InstanceGroup): Promise<KubeNode[] | undefined> {
  try {
    return await kube.list<KubeNode>(NODES_PATH, { labelSelector: nodeSelectorOf(group) }, NEVER_ABORTED);
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}
