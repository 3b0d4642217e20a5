import assert from "node:assert/strict";
import type { V1Job } from "@kubernetes/client-node";
import { ROLE_LABEL, splitKey, type Cluster } from "./cluster";
import { eventually } from "./eventually";

interface WorkloadOptions {
  replicas?: number;
  /** The PodDisruptionBudget's limit, or false for none. `{ maxUnavailable: 0 }` blocks every drain. */
  budget?: { minAvailable: number | string } | { maxUnavailable: number | string } | false;
  /** How long a pod takes to terminate, within its grace period. */
  shutdownSeconds?: number;
  /** Annotations of the pods. */
  annotations?: Record<string, string | undefined>;
  /** Fields of the pod's spec to add or replace. */
  pod?: Record<string, unknown>;
}

interface JobOptions extends Pick<WorkloadOptions, "shutdownSeconds" | "annotations" | "pod"> {
  /** How long its pod works. Without this, it works until `finishJob`. */
  runSeconds?: number;
}

/**
 * Workloads that are pinned to a group's nodes. A Deployment or a StatefulSet has the group's name, a Job has
 * `GROUP-job`, and a DaemonSet has `GROUP-agent`. The pods have that name as their `app` label, and `running`, `ready`
 * and `pending` take it.
 */
export class Workloads {
  constructor(private readonly cluster: Cluster) {}

  /** Applies a Deployment that is spread over the nodes, and its budget. Returns the pods once they run. */
  async deploy(group: string, options: WorkloadOptions = {}) {
    const { replicas = 2 } = options;
    const spread = spreadOver("kubernetes.io/hostname", group);
    const spec = { replicas, ...selectorAndTemplate(group, group, options, spread) };
    await this.cluster.apply(
      { apiVersion: "apps/v1", kind: "Deployment", metadata: splitKey(group), spec },
      ...budgetFor(group, options),
    );
    return this.waitUntilRunning(group, replicas);
  }

  /**
   * Applies a StatefulSet and its budget. Its pods are spread over the zones, and each is then bound to its zone by a
   * volume alone. Returns the pods once they run.
   */
  async statefulSet(group: string, options: WorkloadOptions = {}) {
    const { replicas = 3 } = options;
    const spread = spreadOver("topology.kubernetes.io/zone", group);
    const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const spec = {
      replicas,
      podManagementPolicy: "Parallel",
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim }],
      ...selectorAndTemplate(group, group, options, spread),
    };
    await this.cluster.apply(
      { apiVersion: "apps/v1", kind: "StatefulSet", metadata: splitKey(group), spec },
      ...budgetFor(group, options),
    );
    return this.waitUntilRunning(group, replicas);
  }

  /** Applies a Job of one pod, which fails if that pod is evicted. Returns the pod once it runs. */
  async job(group: string, { runSeconds, ...options }: JobOptions = {}) {
    const key = `${group}-job`;
    const annotations = { "sandbox/run-seconds": runSeconds?.toString(), ...options.annotations };
    const { template } = selectorAndTemplate(group, key, { ...options, annotations }, { restartPolicy: "Never" });
    const spec = { backoffLimit: 0, template };
    await this.cluster.apply({ apiVersion: "batch/v1", kind: "Job", metadata: splitKey(key), spec });
    return eventually(async () => {
      const [pod] = (await this.podsOf(key)).filter(({ status }) => status?.phase !== "Pending");
      assert.ok(pod, `The pod of ${key} has not started`);
      return pod;
    });
  }

  /** Lets the pod of the group's Job succeed now. */
  finishJob(group: string) {
    const { namespace, name } = splitKey(`${group}-job`);
    const pods = ["pods", "-n", namespace, "-l", `app=${name}`];
    return this.cluster.kubectl("annotate", ...pods, "--overwrite", "sandbox/run-seconds=0");
  }

  /** `Complete`, `Failed`, or undefined while the group's Job has not ended. */
  async jobOutcome(group: string) {
    const { namespace, name } = splitKey(`${group}-job`);
    const job = await this.cluster.read<V1Job>(`/apis/batch/v1/namespaces/${namespace}/jobs/${name}`);
    return job?.status?.conditions?.find(({ type }) => type === "Complete" || type === "Failed")?.type;
  }

  /** Applies a DaemonSet that tolerates every taint. Returns the pods once each of the group's nodes runs one. */
  async daemonSet(group: string, options: Pick<WorkloadOptions, "shutdownSeconds" | "annotations" | "pod"> = {}) {
    const key = `${group}-agent`;
    const spec = selectorAndTemplate(group, key, options, { tolerations: [{ operator: "Exists" }] });
    await this.cluster.apply({ apiVersion: "apps/v1", kind: "DaemonSet", metadata: splitKey(key), spec });
    return this.waitUntilRunning(key, (await this.cluster.nodes(group)).length);
  }

  /** The workload's pods that run and are not terminating. */
  async running(key: string) {
    return (await this.podsOf(key)).filter(({ status }) => status?.phase === "Running");
  }

  async ready(key: string) {
    return (await this.running(key)).filter(({ status }) =>
      status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True"),
    );
  }

  async pending(key: string) {
    return (await this.podsOf(key)).filter(({ status }) => status?.phase === "Pending");
  }

  removeBudget(group: string, { ignoreNotFound = false } = {}) {
    const { namespace, name } = splitKey(group);
    return this.cluster.kubectl("delete", "pdb", name, "-n", namespace, `--ignore-not-found=${ignoreNotFound}`);
  }

  /** Applies the default budget again. */
  restoreBudget(group: string) {
    return this.cluster.apply(...budgetFor(group, {}));
  }

  private async podsOf(key: string) {
    const { namespace, name } = splitKey(key);
    const pods = await this.cluster.pods(`app=${name}`);
    return pods.filter(({ metadata }) => metadata?.namespace === namespace && !metadata.deletionTimestamp);
  }

  private waitUntilRunning(key: string, count: number) {
    return eventually(async () => {
      const pods = await this.running(key);
      assert.equal(pods.length, count, `Not every pod of ${key} runs`);
      return pods;
    });
  }
}

function selectorOf(key: string) {
  return { matchLabels: { app: splitKey(key).name } };
}

function spreadOver(topologyKey: string, key: string) {
  const constraint = { maxSkew: 1, topologyKey, whenUnsatisfiable: "ScheduleAnyway", labelSelector: selectorOf(key) };
  return { topologySpreadConstraints: [constraint] };
}

function selectorAndTemplate(group: string, key: string, options: WorkloadOptions, podDefaults: object) {
  const selector = selectorOf(key);
  const annotations = { "sandbox/shutdown-seconds": options.shutdownSeconds?.toString(), ...options.annotations };
  const spec = {
    nodeSelector: { [ROLE_LABEL]: splitKey(group).name },
    containers: [{ name: "app", image: "app" }],
    ...podDefaults,
    ...options.pod,
  };
  return { selector, template: { metadata: { labels: selector.matchLabels, annotations }, spec } };
}

function budgetFor(key: string, { budget = { maxUnavailable: 1 } }: WorkloadOptions) {
  if (!budget) return [];
  const spec = { selector: selectorOf(key), ...budget };
  return [{ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: splitKey(key), spec }];
}
