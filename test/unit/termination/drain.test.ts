import { describe, expect, test } from "@jest/globals";
import { DRAIN_ANNOTATION } from "../../../src/kube/nodes";
import { drainSummary } from "../../../src/termination/status";
import type { Reply } from "../kube/api-server";
import {
  at,
  byBudget,
  drainingNode,
  type DrainOptions,
  NODE_PATH,
  pod,
  START,
  stopping,
  TIMEOUT_SECONDS,
} from "./draining-node";

const DAY = 86_400;
const DO_NOT_DISRUPT = { "instancemgr.keikoproj.io/do-not-disrupt": "true" };
const DAEMON_SET = { ownerReferences: [{ kind: "DaemonSet", controller: true }] };
const CRITICAL = { priority: 2_000_000_000 };

describe("evicting", () => {
  test("DaemonSet, mirror and finished pods are left alone", async () => {
    const { step, requests } = await drainingNode([
      pod("daemon", DAEMON_SET),
      pod("mirror", { annotations: { "kubernetes.io/config.mirror": "" } }),
      pod("done", {}, {}, "Succeeded"),
      pod("dead", {}, {}, "Failed"),
    ]);
    expect(await step()).toMatchObject({ drain: { drained: true }, evicted: [], nextSecond: 0 });
    expect(requests.at(-1)).toMatchObject({ query: { fieldSelector: "spec.nodeName=n1" } });
  });

  test("any other pod is evicted by its uid, and named", async () => {
    const { step, writes } = await drainingNode([pod("bare")]);
    expect((await step()).drain).toMatchObject({ waitingFor: "pod ns/bare is terminating" });
    expect(writes().at(-1)).toMatchObject({ body: { deleteOptions: { preconditions: { uid: "uid-bare" } } } });
  });

  test.each<[string, Reply, string?]>([
    ["a pod that is gone", [404, {}]],
    ["a pod replaced under its name", [409, {}]],
    ["throttling", [429, "Too many requests, please try again later."]],
    ["a terminating namespace", [403, { details: { causes: [{ reason: "NamespaceTerminating" }] } }]],
    ["a budget", byBudget(), "pod ns/a is held by PodDisruptionBudget web"],
    [
      "several budgets",
      [500, { message: "This pod has more than one PodDisruptionBudget, which eviction does not support." }],
      "pod ns/a is under several PodDisruptionBudgets (web, apps), and eviction allows only one",
    ],
    [
      "a webhook",
      [429, { message: "admission webhook said no" }],
      "pod ns/a cannot be evicted: admission webhook said no",
    ],
  ])("%s: force deletes the pod unless it is gone", async (...[, reply, blockedBy]) => {
    const { step, put, events } = await drainingNode([pod("a")], { reply, afterTimeout: "delete-pods" });
    for (const [name, selector] of Object.entries({
      web: { matchLabels: { app: "web" } },
      db: { matchExpressions: [{ key: "app", operator: "NotIn", values: ["web"] }] },
      apps: { matchExpressions: [{ key: "app", operator: "Exists" }] },
      nothing: undefined,
    })) {
      put(`/apis/policy/v1/namespaces/ns/poddisruptionbudgets/${name}`, { metadata: { name }, spec: { selector } });
    }
    const gentle = await step();
    expect([gentle.drain?.blockedBy, gentle.evicted, gentle.deleted]).toEqual([blockedBy, ["a"], []]);
    const isGone = reply[0] === 404;
    expect(gentle.drain?.drained).toBe(isGone || undefined);

    const { deleted } = await step(TIMEOUT_SECONDS);
    expect(deleted).toEqual(isGone ? [] : [{ preconditions: { uid: "uid-a" } }]);
    expect(events.map(({ reason }) => reason)).toEqual(isGone ? [] : ["DrainForced"]);
  });

  test("the sentence is bounded, and does not change with the order of pods or their health", async () => {
    const pods = Array.from({ length: 25 }, (_, index) => pod(`web-${index}`));
    const { drain } = await (await drainingNode(pods, { reply: byBudget(1) })).step();
    expect(drain?.blockedBy).toMatch(/^(pod [^;]+; ){3}and 22 more$/);
    expect((await (await drainingNode(pods.toReversed(), { reply: byBudget(2) })).step()).drain).toEqual(drain);
  });

  test("critical pods are evicted only when the ordinary ones have stopped", async () => {
    const dns = pod("dns", {}, CRITICAL);
    const important = { priority: 1_000_000_000 };
    const { step, setPods } = await drainingNode([dns, pod("web", {}, important), pod("daemon", DAEMON_SET)]);
    expect((await step()).evicted).toEqual(["web"]);
    setPods([dns, pod("web", stopping(0), important)]);
    expect((await step(1)).evicted).toEqual([]);
    setPods([dns]);
    expect((await step(2)).evicted).toEqual(["dns"]);
  });
});

describe("the timeout", () => {
  test.each([
    [20, false, "waitingFor"],
    [35, true, "waitingFor"],
    [90, true, "blockedBy"],
    [35, false, "drained"],
  ])("a pod with 30 s of grace, after %i s on a node whose readiness is %s: %s", async (second, ready, field) => {
    const { step } = await drainingNode([pod("a", stopping(0))], { ready });
    const { drain, evicted } = await step(second);
    const setFields = ["waitingFor", "blockedBy", "drained"].filter((name) => name in drain!);
    expect([setFields, evicted]).toEqual([[field], []]);
  });

  test("a pod with a day of grace stalls the group at the timeout", async () => {
    const { step } = await drainingNode([pod("slow", stopping(0, DAY))]);
    const cause = "pod ns/slow is terminating, with a grace period until 2026-01-02T00:00:00Z";
    const summaryAt = async (second: number) =>
      drainSummary([(await step(second)).drain!], TIMEOUT_SECONDS * 1000, START + second * 1000);
    expect(await summaryAt(0)).toEqual({
      progress: { reason: "DrainingNodes", message: expect.stringContaining(cause) },
    });
    expect((await step(TIMEOUT_SECONDS - 1)).nextSecond).toBe(TIMEOUT_SECONDS);
    expect((await summaryAt(TIMEOUT_SECONDS)).stall?.message).toContain(cause);
  });

  test("force cuts a day of grace short, and does not wait for a kubelet that stays silent", async () => {
    const node = await drainingNode([pod("slow", stopping(0, DAY))], { afterTimeout: "delete-pods" });
    await node.step();
    const { deleted, drain } = await node.step(TIMEOUT_SECONDS);
    expect([deleted, drain?.blockedBy]).toEqual([
      [{ preconditions: { uid: "uid-slow" }, gracePeriodSeconds: 1 }],
      undefined,
    ]);
    expect(node.events).toMatchObject([{ reason: "DrainForced", message: expect.stringContaining("ns/slow") }]);
    node.setPods([pod("slow", stopping(0, 1))]);
    expect((await node.step(TIMEOUT_SECONDS + 1)).drain?.drained).toBe(true);
  });

  test("a pod that force has only just deleted has drainTimeout to stop", async () => {
    const { step } = await drainingNode([pod("db", stopping(TIMEOUT_SECONDS, DAY))], { afterTimeout: "delete-pods" });
    await step();
    expect((await step(2 * TIMEOUT_SECONDS - 1)).deleted).toEqual([]);
    expect((await step(2 * TIMEOUT_SECONDS)).deleted).toHaveLength(1);
  });

  test("an eviction that is throttled for ever stalls the drain", async () => {
    const { step } = await drainingNode([pod("a")], { reply: [429, "Too many"] });
    expect((await step()).drain?.blockedBy).toBeUndefined();
    expect((await step(TIMEOUT_SECONDS)).drain?.blockedBy).toBe("pod ns/a has not been evicted yet");
  });

  test.each(["/eviction", "/pods", "/n1"])("failing calls to %s never count as drained, and stall", async (ending) => {
    const intercept = ({ path = "" }): Reply | undefined =>
      path.endsWith(ending) ? [503, { message: "etcd is down" }] : undefined;
    const { step } = await drainingNode([pod("a")], { intercept });
    const { drain, error } = await step();
    expect([drain?.drained, drain?.blockedBy, error?.message]).toEqual([
      undefined,
      undefined,
      expect.stringContaining("etcd"),
    ]);
    expect((await step(TIMEOUT_SECONDS)).drain?.blockedBy).toContain("failing");
  });

  test("a deletion tries every pod once more, names them all, and waits for nothing else", async () => {
    const options = { reply: byBudget(), afterTimeout: "abandon-pods", deregistrationSeconds: DAY } as const;
    const { step, events } = await drainingNode([pod("a"), pod("dns", {}, CRITICAL)], options);
    await step();
    expect(await step(TIMEOUT_SECONDS)).toMatchObject({ drain: { drained: true }, evicted: ["a", "dns"] });
    expect(events).toMatchObject([{ reason: "DrainTimedOut", message: expect.stringContaining("ns/a, ns/dns") }]);
  });

  test("it counts from the cordon after status is lost", async () => {
    const { step, loseStatus } = await drainingNode([pod("slow", stopping(0, DAY))]);
    await step();
    loseStatus();
    expect((await step(TIMEOUT_SECONDS)).drain).toMatchObject({ since: at(0), blockedBy: expect.any(String) });
  });
});

describe("do-not-disrupt", () => {
  const job = pod("job", { annotations: DO_NOT_DISRUPT });

  test("a protected pod blocks the drain like a budget, while the other pods go", async () => {
    const { step, setPods } = await drainingNode([job, pod("web"), pod("dns", {}, CRITICAL)], { canWait: true });
    const blockedBy = "pod ns/job is protected by the annotation instancemgr.keikoproj.io/do-not-disrupt";
    expect(await step()).toMatchObject({ drain: { blockedBy }, evicted: ["web"] });
    setPods([job]);
    expect(await step(DAY)).toMatchObject({ drain: { blockedBy }, evicted: [] });
    setPods([{ ...job, status: { phase: "Succeeded" } }]);
    expect((await step(DAY)).drain?.drained).toBe(true);
  });

  test.each([[[]], [[pod("web")]]])("a protected Node keeps its pods, and stays even when empty", async (pods) => {
    const { step } = await drainingNode(pods, { canWait: true, annotations: DO_NOT_DISRUPT });
    expect(await step()).toMatchObject({ drain: { blockedBy: expect.stringContaining("the Node is") }, evicted: [] });
  });

  test.each([
    ["pod", [job], {}],
    ["Node", [pod("job")], DO_NOT_DISRUPT],
  ])("force overrules a protected %s after the timeout, with a warning", async (_, pods, annotations) => {
    const { step, events } = await drainingNode(pods, { canWait: true, annotations, afterTimeout: "delete-pods" });
    expect((await step()).evicted).toEqual([]);
    expect((await step(TIMEOUT_SECONDS)).evicted).toEqual(["job"]);
    expect(events).toMatchObject([{ reason: "DrainForced" }]);
  });

  test("a removal that cannot wait evicts at once", async () => {
    const { step, events } = await drainingNode([job], { annotations: DO_NOT_DISRUPT });
    expect([(await step()).evicted, events]).toEqual([["job"], []]);
  });
});

describe("pods that ignore the cordon", () => {
  const ownedBy = (uid: string) => ({ ownerReferences: [{ kind: "ReplicaSet", controller: true, uid }] });
  const tolerating = (toleration: object) => ({ tolerations: [toleration] });
  const EVERYTHING = tolerating({ operator: "Exists" });
  const key = "node.kubernetes.io/unschedulable";
  const pinned = { managedFields: [{ fieldsV1: { "f:spec": { "f:nodeName": {} } } }] };

  test.each([
    ["tolerates everything", ownedBy("a"), EVERYTHING, false],
    ["tolerates every NoSchedule taint", ownedBy("a"), tolerating({ operator: "Exists", effect: "NoSchedule" }), false],
    ["tolerates the cordon by name", ownedBy("a"), tolerating({ key }), false],
    ["has no controller", {}, EVERYTHING, false],
    ["names its node", { ...ownedBy("a"), ...pinned }, {}, false],
    ["tolerates only NoExecute", ownedBy("a"), tolerating({ operator: "Exists", effect: "NoExecute" }), true],
    ["tolerates another taint", ownedBy("a"), tolerating({ key: "gpu", operator: "Exists" }), true],
  ])("the successor of a pod that %s", async (_, metadata, spec, isEvicted) => {
    const { step, setPods, loseStatus, events } = await drainingNode([pod("first", metadata, spec)]);
    expect((await step()).evicted).toEqual(["first"]);
    setPods([pod("second", metadata, spec)]);
    loseStatus();
    const { evicted, drain } = await step();
    expect([evicted, drain?.drained]).toEqual(isEvicted ? [["second"], undefined] : [[], true]);
    expect(events).toMatchObject(
      isEvicted ? [] : [{ reason: "PodsIgnoreCordon", message: expect.stringContaining("ns/second") }],
    );
  });

  test("the first pods are waited for, and another controller's pod that arrives late is evicted too", async () => {
    const first = pod("first", ownedBy("a"), EVERYTHING);
    const { step, setPods } = await drainingNode([first], { reply: byBudget() });
    await step();
    setPods([first, pod("second", ownedBy("a"), EVERYTHING), pod("late", ownedBy("b"), EVERYTHING)]);
    expect((await step(1)).evicted.sort()).toEqual(["first", "late"]);
  });

  test("a successor that is protected is waited for", async () => {
    const { step, setPods } = await drainingNode([pod("first", ownedBy("a"), EVERYTHING)], { canWait: true });
    await step();
    setPods([pod("second", { ...ownedBy("a"), annotations: DO_NOT_DISRUPT }, EVERYTHING)]);
    expect((await step(1)).drain?.blockedBy).toContain("ns/second is protected");
  });

  test("a node that is released forgets them, and its next drain starts afresh", async () => {
    const { step, setPods, objects } = await drainingNode([pod("first", ownedBy("a"), EVERYTHING)]);
    await step();
    await step(1, { isRequested: false });
    expect(objects.get(NODE_PATH).metadata.annotations).toEqual({});
    setPods([pod("second", ownedBy("a"), EVERYTHING)]);
    expect(await step(2)).toMatchObject({ drain: { since: at(2) }, evicted: ["second"] });
  });
});

describe("volumes", () => {
  const csiName = (id: string) => `kubernetes.io/csi/ebs.csi.aws.com^${id}`;
  const withVolumes = (attached: string[], inUse: string[]) => (node: { status: object }) => {
    const volumesAttached = attached.map((id) => ({ name: csiName(id) }));
    node.status = { ...node.status, volumesAttached, volumesInUse: inUse.map(csiName) };
  };
  const daemon = pod("daemon", DAEMON_SET, { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "d" } }] });

  test.each([
    ["a volume that is still mounted", [], ["vol-1"], ["vol-1"], true, false],
    ["a volume that is unmounted", [], ["vol-1"], [], true, false],
    ["a volume beside a DaemonSet's", [daemon], ["vol-1", "vol-2"], ["vol-2"], true, false],
    ["a DaemonSet's volume", [daemon], ["vol-2"], ["vol-2"], true, true],
    ["a volume on a node that is not Ready", [], ["vol-1"], ["vol-1"], false, true],
  ])("%s", async (_, pods, attached, inUse, ready, isDrained) => {
    const { step, changeNode } = await drainingNode(pods, { ready });
    changeNode(withVolumes(attached, inUse));
    expect((await step()).drain).toMatchObject(
      isDrained ? { drained: true } : { waitingFor: "volume vol-1 is detaching" },
    );
  });

  const ATTACHMENTS = "/apis/storage.k8s.io/v1/volumeattachments";
  const attachment = (name: string, nodeName: string, metadata = {}) => ({
    metadata: { name, ...metadata },
    spec: { nodeName, source: { persistentVolumeName: `pv-${name}` } },
  });

  /** The pod has gone, and the Node no longer lists its volume. */
  async function unmounted(options?: DrainOptions) {
    const node = await drainingNode([pod("db")], options);
    node.changeNode(withVolumes(["vol-1"], ["vol-1"]));
    await node.step();
    node.setPods([]);
    node.changeNode(withVolumes([], []));
    node.loseStatus();
    return node;
  }

  test.each([{}, { deletionTimestamp: at(1) }])(
    "the wait lasts until the VolumeAttachment is gone: %j",
    async (metadata) => {
      const { step, put, objects } = await unmounted();
      put(`${ATTACHMENTS}/ours`, attachment("ours", "n1", metadata));
      put(`${ATTACHMENTS}/theirs`, attachment("theirs", "n2", metadata));
      expect(await step(1)).toMatchObject({ drain: { waitingFor: "volume pv-ours is detaching" }, nextSecond: 1.4 });
      objects.delete(`${ATTACHMENTS}/ours`);
      expect((await step(10)).drain?.drained).toBe(true);
    },
  );

  test("without the right to list VolumeAttachments, the drain ends and says so", async () => {
    const { step, events } = await unmounted({
      intercept: ({ path }) => (path === ATTACHMENTS ? [403, {}] : undefined),
    });
    expect((await step(1)).drain?.drained).toBe(true);
    expect(events).toMatchObject([{ reason: "VolumeAttachmentsForbidden" }]);
  });

  test("a failed list of VolumeAttachments does not count as none, and does not prolong the wait", async () => {
    const { step } = await unmounted({ intercept: ({ path }) => (path === ATTACHMENTS ? [503, {}] : undefined) });
    const { drain, error } = await step(1);
    expect([drain?.drained, error]).toEqual([undefined, expect.any(Error)]);
    expect((await step(121)).drain?.drained).toBe(true);
  });

  test("the wait ends two minutes after the last pod, also after a long drain and a lost status", async () => {
    const { step, changeNode, setPods, loseStatus } = await drainingNode([pod("db")], { reply: byBudget() });
    changeNode(withVolumes(["vol-1"], ["vol-1"]));
    await step();
    setPods([]);
    expect((await step(DAY)).drain).toEqual(expect.not.objectContaining({ blockedBy: expect.anything() }));
    loseStatus();
    expect(await step(DAY + 119)).toMatchObject({ drain: { waitingFor: expect.any(String) }, nextSecond: DAY + 120 });
    expect((await step(DAY + 120)).drain?.drained).toBe(true);
  });
});

describe("deregistrationDelay", () => {
  test("an empty node waits exactly that long, also after a lost status", async () => {
    const { step, loseStatus } = await drainingNode([], { deregistrationSeconds: 5 });
    const waitingFor = "deregistrationDelay ends at 2026-01-01T00:00:05Z";
    expect(await step()).toMatchObject({ drain: { waitingFor }, nextSecond: 5 });
    loseStatus();
    expect(await step(4)).toMatchObject({ drain: { waitingFor }, nextSecond: 5 });
    expect((await step(5)).drain?.drained).toBe(true);
  });

  test("it runs while the pods are evicted", async () => {
    const { step, setPods } = await drainingNode([pod("a")], { deregistrationSeconds: 5 });
    expect((await step()).evicted).toEqual(["a"]);
    setPods([]);
    expect((await step(6)).drain?.drained).toBe(true);
  });

  test("it starts again if someone puts the node back into load balancers", async () => {
    const { step, changeNode } = await drainingNode([], { deregistrationSeconds: 5 });
    await step();
    changeNode((node) => (node.metadata.labels = {}));
    expect(await step(4)).toMatchObject({ drain: { since: at(0) }, nextSecond: 9 });
  });

  test.each(["{oops", "null", JSON.stringify({ cordonedAt: at(DAY) })])(
    "the record %s is written anew",
    async (text) => {
      const { step, changeNode } = await drainingNode([], { deregistrationSeconds: 5 });
      await step();
      changeNode((node) => (node.metadata.annotations[DRAIN_ANNOTATION] = text));
      expect((await step(1)).nextSecond).toBe(6);
    },
  );
});
