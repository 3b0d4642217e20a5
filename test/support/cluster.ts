import assert from "node:assert/strict";
import { join } from "node:path";
import type { CoreV1Event, V1Node, V1Pod } from "@kubernetes/client-node";
import { tolerate } from "../../sandbox/cluster/api";
import { processEnvironment } from "../../sandbox/environment";
import { outputOf, run } from "../../sandbox/programs/run";
import { POLICIES_PATH, type PolicyManifest } from "../../src/api/policy";
import { eventually } from "./eventually";
import type { SandboxProcess } from "./sandbox-process";

export const ROLE_LABEL = "node.kubernetes.io/role";

/** Tests name an object `name`, in the default namespace, or `namespace/name`. */
export function splitKey(key: string) {
  const [name = "", namespace = "default"] = key.split("/").reverse();
  return { namespace, name };
}

export function instanceIdOf(node: V1Node) {
  return node.spec?.providerID?.split("/").at(-1) ?? "";
}

/** An administrator's client. Change it with kubectl, as users do. Poll it with `read` and `list`, which are cheap. */
export class Cluster {
  constructor(private readonly sandbox: SandboxProcess) {}

  /** Returns what kubectl printed. Throws, with its message, if it fails. */
  kubectl(...args: string[]) {
    return outputOf(this.program, args, { env: processEnvironment(this.sandbox.env) });
  }

  /** Returns `{ code, stdout, stderr }`, also when kubectl fails. */
  tryKubectl(...args: string[]) {
    return run(this.program, args, { env: processEnvironment(this.sandbox.env) });
  }

  /** `kubectl apply` of objects or YAML text. Throws if the API server rejects one. */
  apply(...manifests: (object | string)[]) {
    const documents = manifests.map((manifest) => (typeof manifest === "string" ? manifest : JSON.stringify(manifest)));
    const input = documents.map((document) => `---\n${document}\n`).join("");
    return outputOf(this.program, ["apply", "-f", "-"], { env: processEnvironment(this.sandbox.env), input });
  }

  /** Sends one request without kubectl. A PATCH is a merge patch. */
  send<T>(method: "POST" | "PUT" | "PATCH" | "DELETE", path: string, body?: object) {
    return this.sandbox.api.send<T>(method, path, body);
  }

  /** The object at an API path, or undefined. */
  read<T>(path: string) {
    return this.sandbox.api.send<T>("GET", path).catch(tolerate(404));
  }

  async list<T>(path: string, selectors: { labelSelector?: string; fieldSelector?: string } = {}) {
    return (await this.sandbox.api.send<{ items: T[] }>("GET", `${path}?${new URLSearchParams(selectors)}`)).items;
  }

  createNamespace(name: string) {
    return this.send("POST", "/api/v1/namespaces", { metadata: { name } }).catch(tolerate(409));
  }

  /** The operator has a watch for each kind, so without this it may see a later change of another object first. */
  untilPolicyObserved(name: string) {
    return eventually(async () => {
      const policy = await this.read<PolicyManifest>(`${POLICIES_PATH}/${name}`);
      assert.ok(policy?.status?.observedGeneration, `The policy ${name} has no status`);
      assert.equal(policy.status.observedGeneration, policy.metadata.generation);
    });
  }

  /** The Nodes of the group with this name, or all. */
  nodes(group?: string) {
    return this.list<V1Node>("/api/v1/nodes", group ? { labelSelector: `${ROLE_LABEL}=${splitKey(group).name}` } : {});
  }

  pods(labelSelector: string) {
    return this.list<V1Pod>("/api/v1/pods", { labelSelector });
  }

  events(fieldSelector: string) {
    return this.list<CoreV1Event>("/api/v1/events", { fieldSelector });
  }

  private get program() {
    return join(this.sandbox.dir, "bin/kubectl");
  }
}
