import type { KubeClient } from "./client";
import { KubeError } from "./kube-error";

type Labels = Readonly<Record<string, string>>;

export interface Pod {
  readonly metadata: {
    readonly namespace: string;
    readonly name: string;
    readonly uid: string;
    readonly labels?: Labels;
    readonly annotations?: Labels;
    readonly finalizers?: readonly string[];
    readonly deletionTimestamp?: string;
    readonly ownerReferences?: readonly { readonly kind: string; readonly controller?: boolean }[];
  };
  readonly status?: { readonly phase?: string };
}

interface Requirement {
  readonly key: string;
  readonly operator: "In" | "NotIn" | "Exists" | "DoesNotExist";
  readonly values?: readonly string[];
}

interface Budget {
  readonly metadata: { readonly name: string };
  readonly spec?: { readonly selector?: { matchLabels?: Labels; matchExpressions?: readonly Requirement[] } };
}

/** `why` goes on from the pod's name, and stays the same for as long as the cause does. */
type Eviction = { readonly kind: "accepted" | "gone" | "later" } | { readonly kind: "refused"; readonly why: string };

const LONGEST_QUOTE = 200;
const MOST_BUDGETS_NAMED = 3;

export async function evict(client: KubeClient, pod: Pod, signal: AbortSignal): Promise<Eviction> {
  const { namespace, name, uid } = pod.metadata;
  const eviction = {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { namespace, name },
    // A StatefulSet's next pod has the same name.
    deleteOptions: { preconditions: { uid } },
  };
  try {
    await client.create(`/api/v1/namespaces/${namespace}/pods/${name}/eviction`, eviction, signal);
    return { kind: "accepted" };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    if (!error.message.includes("more than one PodDisruptionBudget")) return readRefusal(error);
    const budgets = (await budgetsOf(client, pod, signal)).slice(0, MOST_BUDGETS_NAMED).join(", ");
    return { kind: "refused", why: `is under several PodDisruptionBudgets (${budgets}), and eviction allows only one` };
  }
}

function readRefusal(error: KubeError): Eviction {
  const { status, message, causes } = error;
  if (status === 404) return { kind: "gone" };

  const budgetCause = causes.find(({ reason }) => reason === "DisruptionBudget");
  if (budgetCause) {
    // The rest of the server's sentence counts healthy pods, which keeps changing.
    const budget = /disruption budget (\S+)/.exec(budgetCause.message ?? "")?.[1];
    return {
      kind: "refused",
      why: `is held by ${budget ? `PodDisruptionBudget ${budget}` : "its PodDisruptionBudget"}`,
    };
  }

  // The pods of a terminating namespace cannot be evicted, and are about to be deleted.
  if (causes.some(({ reason }) => reason === "NamespaceTerminating")) return { kind: "later" };
  if ([400, 403, 422].includes(status) || message.includes("webhook")) {
    return { kind: "refused", why: `cannot be evicted: ${message.slice(0, LONGEST_QUOTE)}` };
  }
  // A lost race, or the API server's own throttling.
  if (status === 409 || status === 429) return { kind: "later" };
  throw error;
}

async function budgetsOf(client: KubeClient, { metadata }: Pod, signal: AbortSignal): Promise<string[]> {
  const path = `/apis/policy/v1/namespaces/${metadata.namespace}/poddisruptionbudgets`;
  const budgets = await client.list<Budget>(path, {}, signal);
  return budgets.filter((budget) => covers(budget, metadata.labels ?? {})).map((budget) => budget.metadata.name);
}

function covers({ spec }: Budget, labels: Labels): boolean {
  if (!spec?.selector) return false;
  const { matchLabels = {}, matchExpressions = [] } = spec.selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const present = Object.hasOwn(labels, key);
      const listed = values.some((value) => value === labels[key]);
      return { In: listed, NotIn: !listed, Exists: present, DoesNotExist: !present }[operator];
    })
  );
}
