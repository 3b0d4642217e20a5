import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import { messageOf } from "../runtime/user-error";
import type { KubeClient } from "./client";
import { retryingConflicts } from "./conflicts";
import { ListWatch } from "./list-watch";
import { MapRoles } from "./map-roles";

const NAME = "aws-auth";
const COLLECTION = "/api/v1/namespaces/kube-system/configmaps";

interface ConfigMap {
  readonly metadata: { readonly name: string; readonly resourceVersion: string };
  readonly data?: { readonly mapRoles?: string };
}

interface AwsAuthOptions {
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  readonly onChange: () => void;
}

/** Node roles in the aws-auth ConfigMap, which other people and tools write too. */
export class AwsAuth {
  private readonly client: KubeClient;
  private readonly watch: ListWatch<ConfigMap, string>;
  /** Undefined until the ConfigMap is listed, and while it cannot be read. */
  private cached: MapRoles | undefined;
  /** Roles that we wrote, which the cache may not show yet. */
  private readonly written = new Set<string>();
  private lastEdit: Promise<unknown> = Promise.resolve();

  constructor({ client, clock, log, onChange }: AwsAuthOptions) {
    this.client = client;
    this.watch = new ListWatch({
      client,
      clock,
      log,
      path: COLLECTION,
      fieldSelector: `metadata.name=${NAME}`,
      keep: ({ data }: ConfigMap) => data?.mapRoles ?? "",
      onChange: (_, text) => {
        try {
          this.cached = new MapRoles(text ?? "");
        } catch (error) {
          this.cached = undefined;
          log.warn(messageOf(error));
        }
        onChange();
      },
      onSynced: () => {
        if (this.watch.get(`kube-system/${NAME}`) === undefined) this.cached = new MapRoles("");
      },
    });
  }

  run(signal: AbortSignal): Promise<void> {
    return this.watch.run(signal);
  }

  whenSynced(signal: AbortSignal): Promise<void> {
    return this.watch.whenSynced(signal);
  }

  /** Defined when the cache shows that nodes with this role can join. */
  mapping(roleArn: string): { windows: boolean } | undefined {
    return this.cached?.mapping(roleArn);
  }

  /** Resolves to whether it wrote. A Windows mapping serves Linux too, and is left as it is. */
  async ensure(roleArn: string, windows: boolean, signal: AbortSignal): Promise<boolean> {
    if (this.cached?.admits(roleArn, windows)) return false;
    this.written.add(roleArn);
    return this.edit((roles) => roles.with(roleArn, windows), signal);
  }

  async remove(roleArn: string, signal: AbortSignal): Promise<void> {
    const cache = this.watch.problem() === undefined && !this.written.has(roleArn) ? this.cached : undefined;
    if (cache && cache.without(roleArn) === undefined) return;
    await this.edit((roles) => roles.without(roleArn), signal);
    this.written.delete(roleArn);
  }

  /** Edits take turns, or many groups made at once would only conflict with each other. */
  private edit(change: (roles: MapRoles) => string | undefined, signal: AbortSignal): Promise<boolean> {
    const edit = this.lastEdit.then(() => retryingConflicts(() => this.editOnce(change, signal)));
    this.lastEdit = edit.catch(() => {});
    return edit;
  }

  private async editOnce(change: (roles: MapRoles) => string | undefined, signal: AbortSignal): Promise<boolean> {
    const path = `${COLLECTION}/${NAME}`;
    const current = await this.client.get<ConfigMap>(path, signal);
    const mapRoles = change(new MapRoles(current?.data?.mapRoles ?? ""));
    if (mapRoles === undefined) return false;
    if (current) await this.client.replace(path, { ...current, data: { ...current.data, mapRoles } }, signal);
    else await this.client.create(COLLECTION, { metadata: { name: NAME }, data: { mapRoles } }, signal);
    return true;
  }
}
