import type { AccessEntries } from "../aws/access-entries";
import type { AwsClients } from "../aws/clients";
import type { ImagePoll } from "../aws/image-poll";
import type { StackRateLimiter } from "../aws/stack-rate-limiter";
import type { FreshnessMonitor } from "../group/freshness";
import type { GroupWaker } from "../interruptions/group-waker";
import type { NoticeStore } from "../interruptions/notice-store";
import type { AwsAuth } from "../kube/aws-auth";
import type { KubeClient } from "../kube/client";
import type { EventRecorder } from "../kube/events";
import type { GroupStore } from "../kube/group-store";
import type { NodeIndex } from "../kube/node-index";
import type { ConcurrencyQueue } from "../policy/concurrency/concurrency-queue";
import type { PolicySource } from "../policy/matching";
import type { PolicyStore } from "../policy/policy-store";
import type { GroupSources } from "../provisioners/observe-group";
import type { ValidationSources } from "../provisioners/validate";
import type { Recommendations } from "../recommendations/recommendation-store";
import type { Logger } from "../runtime/logger";
import type { Metrics } from "../runtime/metrics";
import type { ReplacementQueue } from "../termination/replacement-queue";
import type { Settings } from "./settings";

/** What it takes to validate and observe a group. `plan` has only these, and uses them only to read. */
export interface Sources extends ValidationSources, GroupSources {
  readonly settings: Settings;
  readonly aws: AwsClients;
  readonly policies: PolicySource;
  /** `render` has no cluster. */
  readonly kube?: KubeClient;
  /** Gives undefined while the operator cannot list events. */
  readonly advice: { forGroup(scalingGroupName: string, namespace: string, now: number): Recommendations | undefined };
  /** `plan` hears no notices. */
  readonly notices?: Pick<NoticeStore, "forGroup">;
  readonly images?: Pick<ImagePoll, "isWithdrawn">;
  readonly waker?: Pick<GroupWaker, "takeFailedLaunch">;
}

/** Everything that the reconciler has. Each step declares the few of these that it needs. */
export interface Services extends Sources {
  readonly log: Logger;
  readonly kube: KubeClient;
  readonly groups: GroupStore;
  readonly policies: Pick<PolicyStore, "forGroup" | "loadNamespace">;
  readonly nodes: NodeIndex;
  readonly notices: NoticeStore;
  readonly replacements: ReplacementQueue;
  readonly freshness: Pick<FreshnessMonitor, "stall">;
  readonly accessEntries: AccessEntries;
  readonly awsAuth: AwsAuth;
  readonly events: EventRecorder;
  readonly metrics: Metrics;
  readonly stackRateLimiter: StackRateLimiter;
  readonly concurrency: ConcurrencyQueue;
}
