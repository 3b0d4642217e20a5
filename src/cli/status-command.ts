import { Command } from "commander";
import { groupsPath, type InstanceGroup } from "../api/instance-group";
import { connect } from "../kube/connection";
import { requireCrd } from "../kube/crd";
import { systemClock } from "../runtime/clock";
import { outputOption } from "./flags";
import { readReference } from "./group-reference";
import { chosenNamespace, noGroupsText, withNamespaceFlags } from "./namespace-flags";
import { printNotice } from "./output";
import { NEVER_ABORTED, stopSignal } from "./signals";
import { groupReportOf } from "./status-report";
import { describeGroup, describeGroups, groupNamed, type StatusFlags } from "./status-view";
import { watchStatus } from "./status-watch";

const EXIT_CODES = { ready: 0, waiting: 2, stalled: 3 };

const examples = `
Exit codes:
  0  Every group shown is Ready.
  1  The command failed.
  2  A group is still reconciling, or is locked or suspended.
  3  A group is stalled.

Examples:
  ig-operator status -A --watch
  ig-operator status workers -n team-a -o json`;

export function statusCommand(): Command {
  return withNamespaceFlags(new Command("status"))
    .description("list groups, or show one group's nodes, its capacity type and what it is waiting for")
    .argument("[group]", "the InstanceGroup's name, or namespace/name")
    .addOption(outputOption())
    .option("-w, --watch", "show each change, and the progress of each rollout, until you press Ctrl-C")
    .addHelpText("after", examples)
    .action(status);
}

async function status(reference: string | undefined, flags: StatusFlags): Promise<void> {
  const target = reference === undefined ? undefined : readReference(reference, flags.namespace);
  const kube = connect();
  const namespace = target?.namespace ?? chosenNamespace(flags, kube.namespace);
  await requireCrd(kube, NEVER_ABORTED, namespace);
  const view = { kube, namespace, flags };

  const listed = await kube.list<InstanceGroup>(groupsPath(namespace), {}, NEVER_ABORTED);
  const named = target && groupNamed(target.name, listed, namespace);
  if (flags.watch) return watchStatus(view, named, systemClock, stopSignal());

  if (listed.length === 0 && flags.output === "text") printNotice(noGroupsText(namespace));
  const text = await (named ? describeGroup(view, named) : describeGroups(view, listed));
  if (text !== "") console.log(text);
  const shown = named ? [named] : listed;
  process.exitCode = Math.max(0, ...shown.map((group) => EXIT_CODES[groupReportOf(group).health]));
}
