import type { Drain } from "../../../src/api/status";
import { phaseOf } from "../../../src/aws/instances";
import type { GroupEvent } from "../../../src/kube/events";
import { type ClusterNode, toClusterNode } from "../../../src/kube/nodes";
import { PLAIN_NODE } from "../../../src/termination/node-state";
import { reconcileNodes } from "../../../src/termination/reconcile-nodes";
import type { TerminationRequest } from "../../../src/termination/request";
import { apiServer, type Json, type Reply, type Request } from "../kube/api-server";

export const START = Date.parse("2026-01-01T00:00:00Z");
export const TIMEOUT_SECONDS = 900;
export const NODE_PATH = "/api/v1/nodes/n1";

export const at = (seconds: number) => new Date(START + seconds * 1000).toISOString();

export function pod(name: string, metadata = {}, spec = {}, phase = "Running") {
  return {
    metadata: { namespace: "ns", name, uid: `uid-${name}`, labels: { app: "web" }, ...metadata },
    spec,
    status: { phase },
  };
}

/** The metadata of a pod that was told to stop at this second. */
export function stopping(second: number, graceSeconds = 30) {
  return { deletionTimestamp: at(second + graceSeconds), deletionGracePeriodSeconds: graceSeconds };
}

export function byBudget(healthy = 3): Reply {
  const message = `The disruption budget web needs 3 healthy pods and has ${healthy} currently`;
  return [429, { message: "Cannot evict pod", details: { causes: [{ reason: "DisruptionBudget", message }] } }];
}

export interface DrainOptions {
  /** The answer to every eviction. */
  reply?: Reply;
  intercept?: (request: Request) => Reply | undefined;
  canWait?: boolean;
  afterTimeout?: "delete-pods" | "abandon-pods";
  /** How long after the drain's start `afterTimeout` applies. The default is `drainTimeout`. */
  deadlineSeconds?: number;
  /** The second at which AWS reclaims the instance. */
  shutdownSecond?: number;
  deregistrationSeconds?: number;
  ready?: boolean;
  annotations?: Record<string, string>;
}

/** One Node with pods on a stand-in API server. Pods go only when the test says so. */
export async function drainingNode(pods: Json[], options: DrainOptions = {}) {
  const { reply = [201, {}], canWait, afterTimeout, deregistrationSeconds = 0, ready = true, annotations } = options;
  const api = await apiServer(
    (request) => options.intercept?.(request) ?? (request.path.endsWith("/eviction") ? reply : undefined),
  );
  const conditions = [{ type: "Ready", status: ready ? "True" : "False" }];
  api.put(NODE_PATH, {
    metadata: { name: "n1", annotations },
    spec: { providerID: "aws:///a/i-1" },
    status: { conditions },
  });
  const events: GroupEvent[] = [];
  let drains: readonly Drain[] | undefined;
  let lastWatched: ClusterNode | undefined;

  function setPods(current: Json[]) {
    for (const path of api.objects.keys()) if (path.startsWith("/api/v1/pods/")) api.objects.delete(path);
    for (const one of current) api.put(`/api/v1/pods/${one.metadata.name}`, one);
  }
  setPods(pods);

  function changeNode(change: (node: Json) => void) {
    const node = api.objects.get(NODE_PATH);
    change(node);
    api.put(NODE_PATH, node);
  }

  /** From now on the operator's cache keeps the Node as it is at this moment. */
  function silenceWatch() {
    lastWatched = toClusterNode(api.objects.get(NODE_PATH));
  }

  /** Reconciles the node at this second, and gives what the drain says and did. */
  async function step(second = 0, { isRequested = true, lifecycleState = "InService", isLastChance = false } = {}) {
    api.requests.length = 0;
    const now = START + second * 1000;
    const since = drains?.[0] ? Date.parse(drains[0].since) : now;
    const { shutdownSecond, deadlineSeconds = TIMEOUT_SECONDS } = options;
    const deadline = afterTimeout && { at: since + deadlineSeconds * 1000, action: afterTimeout };
    const request: TerminationRequest =
      shutdownSecond === undefined
        ? { reason: "Outdated", canWait, deadline }
        : { reason: "Interrupted", deadline: { at: START + shutdownSecond * 1000, action: "delete-pods-in-time" } };
    const node = lastWatched ?? toClusterNode(api.objects.get(NODE_PATH));
    const instance = {
      id: "i-1",
      phase: shutdownSecond === undefined ? phaseOf(lifecycleState) : "terminating",
      lifecycleState,
      node,
    };
    const recordEvent = (event: GroupEvent) => events.push(event);
    const context: Json = { kube: api.client, signal: api.signal, clock: { now: () => now }, recordEvent };
    const { status, requeueAt, error } = await reconcileNodes(context, {
      group: { name: "ig-web", instances: [instance] } as Json,
      groupLabel: "web",
      requests: new Map(isRequested ? [["i-1", request]] : []),
      nodeStates: new Map([["i-1", PLAIN_NODE]]),
      times: { drainTimeoutMs: TIMEOUT_SECONDS * 1000, deregistrationDelayMs: deregistrationSeconds * 1000 },
      drains,
      hooks: new Map(),
      isLastChance,
    });
    drains = status?.drains;
    const sent = (method: string) => api.requests.filter((one) => one.method === method);
    return {
      drain: drains?.[0],
      error,
      nextSecond: requeueAt && (requeueAt - START) / 1000,
      evicted: sent("POST").map(({ body }) => body.metadata.name),
      deleted: sent("DELETE").map(({ body }) => body),
    };
  }
  return { ...api, events, step, setPods, changeNode, silenceWatch, loseStatus: () => (drains = undefined) };
}
