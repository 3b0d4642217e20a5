import { expect, test } from "@jest/globals";
import { toClusterNode } from "../../../src/kube/nodes";
import type { Pod } from "../../../src/kube/objects";
import { protectingAnnotationOf } from "../../../src/termination/do-not-disrupt";

const OURS = "instancemgr.keikoproj.io/do-not-disrupt";
const KARPENTER = "karpenter.sh/do-not-disrupt";
const SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict";

function pod(annotations: Record<string, string>, { metadata = {}, spec = {}, phase = "Running" } = {}): Pod {
  return {
    metadata: { namespace: "default", name: "report", uid: "1", annotations, ...metadata },
    spec: { containers: [], restartPolicy: "Always", ...spec },
    status: { phase },
  };
}

function node(annotations: Record<string, string>) {
  return toClusterNode({ metadata: { name: "node-1", annotations } });
}

const job = { spec: { restartPolicy: "Never" } };
const daemonSet = { metadata: { ownerReferences: [{ kind: "DaemonSet", controller: true }] } };

test.each([
  ["our annotation", pod({ [OURS]: "true" }), OURS],
  ["our annotation with a capital", pod({ [OURS]: "True" }), OURS],
  ["Karpenter's annotation", pod({ [KARPENTER]: "TRUE" }), KARPENTER],
  ["Karpenter's annotation beside ours set to false", pod({ [OURS]: "false", [KARPENTER]: "true" }), KARPENTER],
  ["safe-to-evict on a Job's pod", pod({ [SAFE_TO_EVICT]: "False" }, job), SAFE_TO_EVICT],
  [
    "safe-to-evict on a pod that restarts on failure",
    pod({ [SAFE_TO_EVICT]: "false" }, { spec: { restartPolicy: "OnFailure" } }),
    SAFE_TO_EVICT,
  ],
  [
    "safe-to-evict on a pod with a deadline",
    pod({ [SAFE_TO_EVICT]: "false" }, { spec: { activeDeadlineSeconds: 60 } }),
    SAFE_TO_EVICT,
  ],
])("a pod is protected by %s", (_, protectedPod, annotation) => {
  expect(protectingAnnotationOf(protectedPod)).toBe(annotation);
});

test.each([
  ["has no annotation", pod({}, job)],
  ["sets the annotation to false", pod({ [OURS]: "false" }, job)],
  ["is safe to evict", pod({ [SAFE_TO_EVICT]: "true" }, job)],
  ["is not safe to evict but never ends", pod({ [SAFE_TO_EVICT]: "false" })],
  ["has finished", pod({ [OURS]: "true" }, { phase: "Succeeded" })],
  ["is terminating", pod({ [OURS]: "true" }, { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" } })],
  ["belongs to a DaemonSet", pod({ [OURS]: "true" }, daemonSet)],
])("a pod that %s is not protected", (_, ordinaryPod) => {
  expect(protectingAnnotationOf(ordinaryPod)).toBeUndefined();
});

test.each([
  [{ [OURS]: "true" }, OURS],
  [{ [KARPENTER]: "True" }, KARPENTER],
  [{ [OURS]: "false" }, undefined],
  [{ [SAFE_TO_EVICT]: "false" }, undefined],
])("a Node with the annotations %j is protected by %s", (annotations, annotation) => {
  expect(node(annotations).doNotDisrupt).toBe(annotation);
});
