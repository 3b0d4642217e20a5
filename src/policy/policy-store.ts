import { isDeepStrictEqual } from "node:util";
import { POLICIES_PATH, type PolicyManifest } from "../api/policy";
import type { KubeClient } from "../kube/client";
import { isPolicyCrdMissing } from "../kube/crd";
import type { Labels } from "../kube/label-selector";
import { ListWatch } from "../kube/list-watch";
import type { Clock } from "../runtime/clock";
import type { Logger } from "../runtime/logger";
import {
  type LabelledGroup,
  type MatchingPolicies,
  matchPolicies,
  type PolicySource,
  selectsNamespaces,
} from "./matching";
import { NamespaceLabels } from "./namespace-labels";
import type { StoredPolicy } from "./policy-status";
import { type InvalidPolicy, type Policy, readPolicy } from "./read-policy";

interface PolicyStoreOptions {
  readonly client: KubeClient;
  readonly clock: Clock;
  readonly log: Logger;
  /** Called with a namespace if only its groups are affected. */
  readonly onChange: (namespace?: string) => void;
}

/** The cache is trusted for this long after its watch breaks, so that a restart of the API server pauses no rollout. */
const STALE_AFTER_MS = 30_000;

/** Caches the InstanceGroupPolicies, and the labels of the namespaces that they select by. */
export class PolicyStore implements PolicySource {
  private readonly policies: ListWatch<PolicyManifest, StoredPolicy>;
  private readonly namespaces: NamespaceLabels;
  private watchNamespaces = (): void => {};

  constructor({ onChange, ...connection }: PolicyStoreOptions) {
    this.policies = new ListWatch({
      ...connection,
      path: POLICIES_PATH,
      keep: (manifest: PolicyManifest) => this.toStored(manifest),
      isNotServed: (signal) => isPolicyCrdMissing(connection.client, signal),
      onChange: (before, after) => {
        if (after && selectsNamespaces(after.policy)) this.watchNamespaces();
        // A change of the policy's own status concerns no group.
        if (before?.policy !== after?.policy) onChange();
      },
      onSynced: onChange,
    });
    this.namespaces = new NamespaceLabels({ ...connection, onChange });
  }

  /** Namespaces are watched only once a policy needs them, so that an installation without policies needs no such right. */
  async run(signal: AbortSignal): Promise<void> {
    let namespaceWatch: Promise<void> | undefined;
    this.watchNamespaces = () => void (namespaceWatch ??= this.namespaces.run(signal));
    await this.policies.run(signal);
    await namespaceWatch;
  }

  async whenSynced(signal: AbortSignal): Promise<void> {
    await this.policies.whenSynced(signal);
    if (this.all().some(selectsNamespaces)) await this.namespaces.whenSynced(signal);
  }

  /** Call this before `forGroup` in a reconcile, so that a new namespace does not count as unreadable. */
  async loadNamespace(namespace: string, signal: AbortSignal): Promise<void> {
    // After a lasting failure of the watch, no namespace is trusted, so a read would only slow down every reconcile.
    if (this.namespaces.hasFailedFor(STALE_AFTER_MS)) return;
    if (this.all().some(selectsNamespaces)) await this.namespaces.load(namespace, signal);
  }

  all(): (Policy | InvalidPolicy)[] {
    return this.stored().map(({ policy }) => policy);
  }

  stored(): StoredPolicy[] {
    return [...this.policies.values()];
  }

  namespaceLabels(): Labels[] {
    return this.namespaces.all();
  }

  groupsOf<Group extends LabelledGroup>(policy: Policy | InvalidPolicy, groups: readonly Group[]): Group[] {
    return groups.filter((group) => {
      const { policies, problem } = matchPolicies([policy], group, this.namespaces.get(group.metadata.namespace));
      return policies.length > 0 || problem !== undefined;
    });
  }

  forGroup(group: LabelledGroup): MatchingPolicies {
    const namespacesAreStale = this.namespaces.hasFailedFor(STALE_AFTER_MS);
    const namespaceLabels = namespacesAreStale ? undefined : this.namespaces.get(group.metadata.namespace);
    const matching = matchPolicies(this.all(), group, namespaceLabels);
    const watchProblem = this.policies.lastingProblem(STALE_AFTER_MS);
    if (watchProblem === undefined) return matching;
    return { ...matching, problem: `The operator cannot read InstanceGroupPolicies. ${watchProblem}` };
  }

  /** An unchanged policy stays the same object, because what is worked out from it is cached by that object. */
  private toStored(manifest: PolicyManifest): StoredPolicy {
    const known = this.policies.get(manifest.metadata.name)?.policy;
    const read = readPolicy(manifest);
    const policy = known && isDeepStrictEqual(known, read) ? known : read;
    return { policy, generation: manifest.metadata.generation, status: manifest.status };
  }
}
