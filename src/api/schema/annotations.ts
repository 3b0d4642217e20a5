import { z } from "zod";
import { text, textMatching, word } from "./fields";

const flag = word(["true", "false"])
  .transform((value) => value === "true")
  .prefault("false");

/** The annotations that the operator reads, keyed by name without the `instancemgr.keikoproj.io/` prefix. */
export const annotationsSchema = z.object({
  "lock-upgrades": flag.describe(
    "Stops the operator from replacing outdated and expired nodes. Repairs and requested replacements go on. " +
      "Configuration changes are still applied, so new nodes get them.",
  ),
  "restarted-at": text(255)
    .optional()
    .describe(
      "Requests a rolling restart. The value can be any text. Changing it replaces the nodes that exist at that time.",
    ),
  replaces: text(255)
    .optional()
    .describe(
      "The name of an Auto Scaling group that another tool made. This group takes over its capacity, drains its " +
        "nodes and leaves it at zero. Removing the annotation stops the move.",
    ),
  "instance-pool-refreshed-at": text(255)
    .optional()
    .describe(
      "Looks up the types of instancePool: SameShape again whenever its value changes. The value can be any text.",
    ),
  "os-family": word(["amazonlinux2023", "amazonlinux2", "bottlerocket", "windows"])
    .optional()
    .describe(
      "The operating system of the image. Defaults to the one detected from the image, or to amazonlinux2023 if " +
        "none is detected.",
    ),
  "cluster-autoscaler-enabled": flag.describe(
    "Adds the tags that cluster-autoscaler needs to discover the scaling group and to scale it up from zero.",
  ),
  "irsa-enabled": flag.describe(
    "Leaves the CNI policy off the node role that the stack creates. Use it when the VPC CNI has an IAM role " +
      "of its own.",
  ),
  "default-labels": text(16_384)
    .optional()
    .describe("Node labels, written as a=b,c=d. They replace the built-in role labels."),
  "custom-networking-enabled": flag.describe(
    "Calculates the maximum number of pods per node for a cluster that uses the VPC CNI's custom networking.",
  ),
  "custom-networking-prefix-assignment-enabled": flag.describe(
    "Counts address prefixes instead of single addresses when calculating the maximum number of pods. It " +
      "applies only with custom networking.",
  ),
  "custom-networking-host-pods": textMatching(/^[0-9]{1,4}$/, "must be a whole number")
    .transform(Number)
    .prefault("2")
    .describe(
      "The number of pods on each node that use the host network. It is added to the maximum number of pods, " +
        "and applies only with custom networking.",
    ),
});
