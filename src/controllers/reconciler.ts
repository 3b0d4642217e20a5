import { FINALIZER, type InstanceGroup } from "../api/instance-group";
import { controlsOf } from "../group/controls";
import { policyFields, withPolicies } from "../policy/spec/merged-group";
import { stackNameOf } from "../provisioners/names";
import { checkNotForeign } from "../provisioners/ownership";
import type { ReconcileResult } from "../runtime/controller-loop";
import { converge } from "./converge";
import { finalize } from "./deletion";
import { GroupCache } from "./group-cache";
import { loadStatus } from "./load-status";
import { reconcileAfterError, reconcileSuspended } from "./paused";
import { finishReconcile, type Outcome } from "./requeue";
import { Scope } from "./scope";
import type { Services } from "./services";

/** Reconciles InstanceGroups. It is given only a key, works from what it observes, and never waits for AWS. */
export class Reconciler {
  private readonly caches = new Map<string, GroupCache>();

  constructor(private readonly services: Services) {}

  async reconcile(key: string, signal: AbortSignal): Promise<ReconcileResult> {
    const { groups, policies, replacements, scalingGroups, stackRateLimiter } = this.services;
    const group = await groups.load(key, signal);
    if (!group || (group.metadata.deletionTimestamp && !group.metadata.finalizers?.includes(FINALIZER))) {
      this.caches.delete(key);
      this.services.concurrency.record(key, undefined);
      return {};
    }
    await policies.loadNamespace(group.metadata.namespace, signal);
    const scope = this.scopeOf(key, group, signal);
    const outcome = await reconcileGroup(scope).catch((error: Error) => reconcileAfterError(scope, error));
    if (outcome !== "gone") return finishReconcile(scope, outcome);

    const name = scope.identity && stackNameOf(scope.identity);
    // No call may follow the group's end. The end of the replacement queues the group again.
    if (name !== undefined && replacements.has(name)) return {};
    await groups.setFinalizer(group, false, signal);
    if (name !== undefined) {
      scalingGroups.forget(name);
      stackRateLimiter.cancel(name);
      replacements.forget(name);
    }
    return {};
  }

  /** Stands in for a reconcile until the caches have synced. It writes the conditions, and does nothing else. */
  async reportStaleData(key: string, signal: AbortSignal): Promise<ReconcileResult> {
    const group = await this.services.groups.load(key, signal);
    if (!group || !this.services.freshness.stall) return {};
    return finishReconcile(this.scopeOf(key, group, signal), { summary: {} });
  }

  private scopeOf(key: string, group: InstanceGroup, signal: AbortSignal): Scope {
    return new Scope(this.services, withPolicies(group, this.services.policies), this.cacheOf(key, group), signal);
  }

  private cacheOf(key: string, { metadata: { uid } }: InstanceGroup): GroupCache {
    const existing = this.caches.get(key);
    const cache = existing?.uid === uid ? existing : new GroupCache(uid);
    this.caches.set(key, cache);
    return cache;
  }
}

async function reconcileGroup(scope: Scope): Promise<Outcome | "gone"> {
  const { group, context } = scope;
  if (group.metadata.deletionTimestamp) return finalize(scope, Date.parse(group.metadata.deletionTimestamp));
  await loadStatus(scope);
  checkNotForeign(scope.group);
  scope.apply({ status: policyFields(group) });
  const { suspend } = controlsOf(group);
  // `kubectl replace` removes the finalizer, so even a suspended group gets it back if it has a stack.
  if (scope.identity || !suspend) {
    const hasFinalizer = await context.groups.setFinalizer(group, true, context.signal);
    if (!hasFinalizer) return "gone";
  }
  return suspend ? reconcileSuspended(scope) : converge(scope);
}
