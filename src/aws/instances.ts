import { DescribeInstancesCommand } from "@aws-sdk/client-ec2";
import pLimit from "p-limit";
import type { AwsClients } from "./clients";
import { allPages, inBatches } from "./reads";

/** What only EC2 knows of an instance. None of it changes while the instance serves, so it is read once. */
export interface InstanceDetails {
  readonly id: string;
  readonly spot: boolean;
  readonly launchedAt: number;
  readonly subnetId: string;
  readonly profileArn: string | undefined;
}

export type Phase = "launching" | "serving" | "leaving" | "warm" | "aside";

/** Only `InService` is capacity. States that AWS may add later count as set aside, and are left alone. */
export function phaseOf(lifecycleState: string): Phase {
  if (lifecycleState === "InService") return "serving";
  if (lifecycleState.includes("Terminat")) return "leaving";
  if (lifecycleState.startsWith("Warmed:")) return "warm";
  return lifecycleState.startsWith("Pending") ? "launching" : "aside";
}

/** Enough to parse one answer while waiting for the next. Each is large. */
const BATCHES_AT_ONCE = 3;

/** Instances that EC2 does not list yet are left out. */
export async function describeInstances(
  aws: AwsClients,
  ids: readonly string[],
  abortSignal: AbortSignal,
): Promise<InstanceDetails[]> {
  // A filter, since one unknown id would fail a whole call by ids.
  const describeBatch = (batch: string[]): Promise<InstanceDetails[]> =>
    allPages(async (NextToken) => {
      const command = new DescribeInstancesCommand({ Filters: [{ Name: "instance-id", Values: batch }], NextToken });
      const page = await aws.ec2.send(command, { abortSignal });
      const items = (page.Reservations ?? [])
        .flatMap((reservation) => reservation.Instances ?? [])
        .map((instance) => ({
          id: instance.InstanceId ?? "",
          spot: instance.InstanceLifecycle === "spot",
          launchedAt: instance.LaunchTime?.getTime() ?? 0,
          subnetId: instance.SubnetId ?? "",
          profileArn: instance.IamInstanceProfile?.Arn,
        }));
      return { items: structuredClone(items), next: page.NextToken };
    });
  const limit = pLimit(BATCHES_AT_ONCE);
  const batches = inBatches(ids, 200).map((batch) => limit(describeBatch, batch));
  return (await Promise.all(batches).finally(() => limit.clearQueue())).flat();
}
