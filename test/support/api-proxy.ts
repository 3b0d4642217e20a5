import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { request } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { readKubeconfig } from "../../sandbox/cluster/kubeconfig";
import type { SandboxProcess } from "./sandbox-process";

type Resource = "nodes" | "namespaces";

/** `failing` refuses every read of the collection. `silent` keeps watches open and delivers nothing. */
type WatchState = "working" | "failing" | "silent";

/** A proxy in front of the API server, with the operator's identity, that can break one of the operator's watches. */
export class ApiProxy {
  /** Pass this to the operator as its environment. */
  readonly env = { KUBECONFIG: "" };
  private readonly collections = {
    nodes: { name: "Nodes", state: "working" as WatchState, watches: new Set<ServerResponse>() },
    namespaces: { name: "Namespaces", state: "working" as WatchState, watches: new Set<ServerResponse>() },
  };
  private readonly server = createServer((incoming, response) => this.forward(incoming, response));

  constructor(private readonly sandbox: SandboxProcess) {}

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    const server = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    const kubeconfig = {
      clusters: [{ name: "proxy", cluster: { server, "insecure-skip-tls-verify": true } }],
      users: [{ name: "proxy", user: {} }],
      contexts: [{ name: "proxy", context: { cluster: "proxy", user: "proxy", namespace: "ig-operator-system" } }],
      "current-context": "proxy",
    };
    this.env.KUBECONFIG = join(this.sandbox.dir, "proxy-kubeconfig");
    writeFileSync(this.env.KUBECONFIG, JSON.stringify(kubeconfig));
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** Open watches are cut, so that the operator's next one meets the new state. */
  setWatch(resource: Resource, state: WatchState) {
    const collection = this.collections[resource];
    collection.state = state;
    for (const response of collection.watches) response.destroy();
  }

  openWatches(resource: Resource) {
    return this.collections[resource].watches.size;
  }

  private forward(incoming: IncomingMessage, response: ServerResponse) {
    const { endpoint, certificateAuthority, token } = readKubeconfig(this.sandbox.env.OPERATOR_KUBECONFIG);
    const url = new URL(incoming.url!, endpoint);
    for (const [resource, { name, state, watches }] of Object.entries(this.collections)) {
      if (url.pathname !== `/api/v1/${resource}`) continue;
      if (state === "failing") return void response.writeHead(503).end(`${name} are unavailable`);
      if (url.searchParams.has("watch")) {
        watches.add(response.on("close", () => watches.delete(response)));
        if (state === "silent") return response.flushHeaders();
      }
    }
    const headers = { ...incoming.headers, host: url.host, authorization: `Bearer ${token}` };
    const ca = Buffer.from(certificateAuthority, "base64");
    const outgoing = request(url, { method: incoming.method, headers, ca }, (reply) => {
      response.writeHead(reply.statusCode!, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    response.on("close", () => response.writableFinished || outgoing.destroy());
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  }
}
