import { z } from "zod";
import { API_GROUP } from "../api/instance-group";
import { kubeletMaySet } from "../api/kubelet-labels";
import type { KubeNode } from "./objects";

export const NODES_PATH = "/api/v1/nodes";
export const OUTDATED_TAINT = `${API_GROUP}/outdated`;
export const APPLIED_CHANGES_ANNOTATION = `${API_GROUP}/marks`;
export const DRAIN_ANNOTATION = `${API_GROUP}/drain`;
export const REPLACE_ANNOTATION = `${API_GROUP}/replace`;
export const MAINTENANCE_ANNOTATION = `${API_GROUP}/maintenance`;
export const NO_LOAD_BALANCERS_LABEL = "node.kubernetes.io/exclude-from-external-load-balancers";
export const NO_SCALE_DOWN_ANNOTATION = "cluster-autoscaler.kubernetes.io/scale-down-disabled";
/** On a Pod or a Node, these mean the same. */
export const DO_NOT_DISRUPT_ANNOTATIONS = [`${API_GROUP}/do-not-disrupt`, "karpenter.sh/do-not-disrupt"];

/** cluster-autoscaler puts this taint on and off idle nodes all day. */
const DELETION_CANDIDATE_TAINT = "DeletionCandidateOfClusterAutoscaler";

/** The conditions that EKS's node monitoring agent sets. Pressure on memory or disk is no fault of the machine. */
const AGENT_CONDITIONS = [
  "AcceleratedHardwareReady",
  "ContainerRuntimeReady",
  "KernelReady",
  "NetworkingReady",
  "StorageReady",
];
const timeSchema = z.iso.datetime({ offset: true }).transform(Date.parse).optional();

/** A Node condition that makes the node unhealthy. */
export interface FailedCondition {
  readonly type: string;
  /** Only `Ready` fails as `Unknown`, which means that the kubelet has stopped reporting. */
  readonly status: string;
  readonly since: number | undefined;
  readonly message: string | undefined;
}

export interface NodeTaint {
  readonly key: string;
  readonly value?: string;
  readonly effect: string;
}

/** The fields of a Node that are cached. A kubelet heartbeat changes none of them. */
export interface ClusterNode {
  readonly name: string;
  readonly instanceId: string | undefined;
  readonly createdAt?: number;
  readonly ready: boolean;
  /** When it last became Ready, by its own clock. */
  readonly readySince: string | undefined;
  /** What the kubelet or the node controller says about a Node that is not Ready. */
  readonly notReadyMessage: string | undefined;
  readonly failedCondition?: FailedCondition | undefined;
  /** The `replace` annotation is true. */
  readonly replaceRequested?: boolean;
  /** The time in the `maintenance` annotation, at which AWS reboots or stops the instance. */
  readonly maintenanceAt?: number | undefined;
  readonly taints: readonly NodeTaint[];
  readonly unschedulable: boolean;
  readonly taintedOutdated: boolean;
  readonly outOfLoadBalancers: boolean;
  /** The value of cluster-autoscaler's `scale-down-disabled` annotation. */
  readonly scaleDownDisabled: string | undefined;
  /** The key of the `do-not-disrupt` annotation that is true on this Node. */
  readonly doNotDisrupt?: string | undefined;
  /**
   * The annotation in which the operator records what it changed on this Node, so that it reverts only its own changes.
   */
  readonly appliedChanges: string | undefined;
  /** The annotation in which a drain records its progress. */
  readonly drainRecord?: string | undefined;
  /** Kept only during a drain, so that volumes that come and go on other nodes start no reconcile. */
  readonly volumes?: { readonly attached: readonly string[]; readonly inUse: readonly string[] } | undefined;
  /** Only the labels that the operator may have to set through the API. */
  readonly labels: Readonly<Record<string, string>>;
}

export function toClusterNode({ metadata, spec, status }: KubeNode): ClusterNode {
  const { name, creationTimestamp, labels = {}, annotations = {} } = metadata;
  const readyCondition = status?.conditions?.find(({ type }) => type === "Ready");
  const ready = readyCondition?.status === "True";
  const taints = spec?.taints?.filter(({ key }) => key !== DELETION_CANDIDATE_TAINT) ?? [];
  return {
    name,
    instanceId: /^aws:\/\/.*\/(i-\w+)$/.exec(spec?.providerID ?? "")?.[1],
    createdAt: creationTimestamp === undefined ? undefined : Date.parse(creationTimestamp),
    ready,
    readySince: ready ? readyCondition.lastTransitionTime : undefined,
    notReadyMessage: ready ? undefined : readyCondition?.message,
    failedCondition: failedConditionOf(status),
    replaceRequested: annotations[REPLACE_ANNOTATION]?.toLowerCase() === "true",
    maintenanceAt: timeSchema.safeParse(annotations[MAINTENANCE_ANNOTATION]).data,
    taints: taints.map(({ key, effect }) => ({ key, effect })),
    unschedulable: spec?.unschedulable === true,
    taintedOutdated: spec?.taints?.some(({ key }) => key === OUTDATED_TAINT) === true,
    outOfLoadBalancers: NO_LOAD_BALANCERS_LABEL in labels,
    scaleDownDisabled: annotations[NO_SCALE_DOWN_ANNOTATION],
    doNotDisrupt: DO_NOT_DISRUPT_ANNOTATIONS.find((key) => annotations[key]?.toLowerCase() === "true"),
    appliedChanges: annotations[APPLIED_CHANGES_ANNOTATION],
    drainRecord: annotations[DRAIN_ANNOTATION],
    volumes: DRAIN_ANNOTATION in annotations ? volumesOf(status) : undefined,
    labels: Object.fromEntries(Object.entries(labels).filter(([key]) => isSetThroughApi(key))),
  };
}

/** A user or another tool has cordoned the Node, and the operator is not draining it. */
export function isCordonedByOthers(node: ClusterNode | undefined): boolean {
  if (!node?.unschedulable || node.drainRecord !== undefined) return false;
  return node.appliedChanges?.split(",").includes("cordon") !== true;
}

function failedConditionOf(nodeStatus: KubeNode["status"]): FailedCondition | undefined {
  const conditions = nodeStatus?.conditions ?? [];
  const failed =
    conditions.find(({ type, status }) => type === "Ready" && status !== "True") ??
    conditions.find(({ type, status }) => AGENT_CONDITIONS.includes(type) && status === "False");
  if (!failed) return undefined;
  const { type, status, lastTransitionTime, message } = failed;
  return { type, status, since: lastTransitionTime ? Date.parse(lastTransitionTime) : undefined, message };
}

function volumesOf(status: KubeNode["status"]): ClusterNode["volumes"] {
  return { attached: status?.volumesAttached?.map(({ name }) => name) ?? [], inUse: status?.volumesInUse ?? [] };
}

function isSetThroughApi(label: string): boolean {
  return label.startsWith(`${API_GROUP}/`) || !kubeletMaySet(label);
}
