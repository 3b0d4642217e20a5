// First, so that everything else loads under its flags.
import "../runtime/v8-flags";
import { Command } from "commander";
import { description, version } from "../../package.json";
import { AwsError } from "../aws/errors";
import { KubeError } from "../kube/client";
import { messageOf, UserError } from "../runtime/user-error";
import { commands } from "./commands";

// The SDK's notice about future Node versions is for its developers, and would break the one-line errors and JSON logs.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";

const program = new Command("ig-operator").description(description).version(version);
for (const command of commands()) program.addCommand(command);

// A reader that has seen enough, such as head, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  const expected = error instanceof UserError || error instanceof AwsError || error instanceof KubeError;
  console.error(expected ? `error: ${messageOf(error)}` : error);
  process.exitCode = 1;
}
// Open connections and the SDK's retry timers would keep a finished command alive.
process.stdout.write("", () => process.exit());
