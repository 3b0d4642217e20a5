import { createInterface } from "node:readline";
import pLimit from "p-limit";
import { request, type Dispatcher } from "undici";
import { unlessAborted } from "../runtime/abort";
import type { Clock } from "../runtime/clock";
import { withDeadline } from "../runtime/deadline";
import { messageOf } from "../runtime/user-error";
import { hasStatus, KubeError, type Status } from "./kube-error";

export { hasStatus, KubeError };

export interface Access {
  readonly headers: Readonly<Record<string, string>>;
  readonly dispatcher: Dispatcher;
}

export interface Credentials {
  access(): Promise<Access>;
  /** Called when the server has refused the last ones. */
  forget(): void;
  close(): Promise<void>;
}

interface Selectors {
  readonly fieldSelector?: string;
  readonly labelSelector?: string;
}

interface Page<T> {
  readonly items: T[];
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}

interface DeleteOptions {
  readonly preconditions?: { readonly uid?: string; readonly resourceVersion?: string };
  readonly propagationPolicy?: "Background" | "Foreground" | "Orphan";
  readonly gracePeriodSeconds?: number;
}

export interface WatchEvent<T> {
  readonly type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  readonly object: T;
}

interface WatchOptions<T> extends Selectors {
  readonly resourceVersion: string;
  readonly onOpen: () => void;
  readonly onEvent: (event: WatchEvent<T>) => void;
}

interface Call {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly timeoutMs?: number;
}

type Body = Dispatcher.ResponseData["body"];

const TIMEOUT_MS = 15_000;
/** Real Nodes weigh about 10 kB each, and a page is held whole while it is parsed. */
const PAGE_SIZE = 250;
/** The server ends a watch after this long, so one that outlives it has stalled. */
const WATCH_SECONDS = 60;

/** JSON over the Kubernetes REST API. Every call has a timeout, and none is retried. */
export class KubeClient {
  /** The context's or the pod's. */
  readonly namespace: string;
  private readonly server: string;
  private readonly credentials: Credentials;
  private readonly clock: Clock;
  /** Marks and drains come in bursts. Unbounded, each call of a burst would open a TLS connection of its own. */
  private readonly nodeWork = pLimit(8);

  constructor(options: { server: string; namespace: string; credentials: Credentials; clock: Clock }) {
    this.namespace = options.namespace;
    this.server = options.server;
    this.credentials = options.credentials;
    this.clock = options.clock;
  }

  /** Undefined only when the server says that there is no such object. */
  async get<T>(path: string, signal: AbortSignal): Promise<T | undefined> {
    return this.json<T>({ method: "GET", path }, signal).catch(ignoreNotFound);
  }

  async list<T>(path: string, selectors: Selectors, signal: AbortSignal): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(path, selectors, signal)) items.push(...page.items);
    return items;
  }

  async *pages<T>(path: string, selectors: Selectors, signal: AbortSignal): AsyncGenerator<Page<T>> {
    let next: string | undefined;
    do {
      const query = { ...selectors, limit: PAGE_SIZE, continue: next };
      const page = await this.json<Page<T>>({ method: "GET", path, query }, signal);
      next = page.metadata.continue;
      yield page;
    } while (next);
  }

  /** Resolves when the server ends the watch. Rejects when it breaks, stalls or carries an error. */
  watch<T>(path: string, { onOpen, onEvent, ...from }: WatchOptions<T>, signal: AbortSignal): Promise<void> {
    const query = { ...from, watch: "true", allowWatchBookmarks: "true", timeoutSeconds: WATCH_SECONDS };
    const timeoutMs = WATCH_SECONDS * 1000 + TIMEOUT_MS;
    return this.send({ method: "GET", path, query, timeoutMs }, signal, async (body) => {
      onOpen();
      // The reader repeats the body's errors, also the one from our hanging up after this loop is left.
      for await (const line of createInterface({ input: body }).on("error", () => {})) {
        const event = JSON.parse(line) as WatchEvent<T> | { type: "ERROR"; object: Status };
        if (event.type === "ERROR") throw new KubeError(event.object.code ?? 500, event.object);
        onEvent(event);
      }
    });
  }

  create<T>(path: string, body: unknown, signal: AbortSignal): Promise<T> {
    return this.json({ method: "POST", path, body }, signal);
  }

  replace<T>(path: string, body: unknown, signal: AbortSignal): Promise<T> {
    return this.json({ method: "PUT", path, body }, signal);
  }

  mergePatch<T>(path: string, body: unknown, signal: AbortSignal): Promise<T> {
    return this.json({ method: "PATCH", path, body, contentType: "application/merge-patch+json" }, signal);
  }

  jsonPatch<T>(path: string, operations: readonly unknown[], signal: AbortSignal): Promise<T> {
    return this.json({ method: "PATCH", path, body: operations, contentType: "application/json-patch+json" }, signal);
  }

  /** An object that is already gone is no error. */
  async delete(path: string, signal: AbortSignal, options?: DeleteOptions): Promise<void> {
    await this.json({ method: "DELETE", path, body: options }, signal).catch(ignoreNotFound);
  }

  close(): Promise<void> {
    return this.credentials.close();
  }

  private json<T>(call: Call, signal: AbortSignal): Promise<T> {
    const send = (): Promise<T> => this.send(call, signal, (body) => body.json() as Promise<T>);
    return /^\/api\/v1\/(namespaces\/[^/]+\/)?(nodes|pods)\b/.test(call.path) ? this.nodeWork(send) : send();
  }

  private async send<T>(call: Call, signal: AbortSignal, read: (body: Body) => Promise<T>): Promise<T> {
    try {
      // Neither a credential plugin nor a connection that is still opening heeds the signal.
      return await withDeadline(this.clock, call.timeoutMs ?? TIMEOUT_MS, signal, (limited) =>
        unlessAborted(this.exchange(call, limited, read), limited),
      );
    } catch (error) {
      if (error instanceof KubeError || signal.aborted) throw error;
      throw new Error(`${call.method} ${this.server}${call.path} failed: ${messageOf(error)}`, { cause: error });
    }
  }

  private async exchange<T>(call: Call, signal: AbortSignal, read: (body: Body) => Promise<T>): Promise<T> {
    const { headers, dispatcher } = await this.credentials.access();
    const url = new URL(this.server + call.path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const response = await request(url, {
      method: call.method,
      headers: {
        ...headers,
        accept: "application/json",
        "content-type": call.contentType ?? "application/json",
        "user-agent": "ig-operator",
      },
      body: call.body === undefined ? undefined : JSON.stringify(call.body),
      dispatcher,
      signal,
    });
    try {
      if (response.statusCode === 401) this.credentials.forget();
      if (response.statusCode >= 300) throw await refusal(response);
      return await read(response.body);
    } finally {
      // Hangs up on a watch that was left early, which undici reports as an error on the body.
      response.body.on("error", () => {}).destroy();
    }
  }
}

/** Throttling, and proxies on the way, answer in plain text. */
async function refusal({ statusCode, headers, body }: Dispatcher.ResponseData): Promise<KubeError> {
  if (headers["content-type"]?.includes("application/json")) {
    return new KubeError(statusCode, (await body.json()) as Status);
  }
  return new KubeError(statusCode, { message: (await body.text()).trim().slice(0, 200) });
}

function ignoreNotFound(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}
