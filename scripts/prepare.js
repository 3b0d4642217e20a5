// npm's `prepare` step: builds the command when it is installed from git.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

await import("./setup.js");

// To build a git URL, npm runs `npm install` in a temporary clone. Under --global that inner run inherits the flag.
// It then installs no packages, which leaves them to setup.js, and it links the clone into the global folder. npm would
// unpack through that link and delete the clone, so once the inner run is over, the link is swapped for a folder.
const { npm_config_global, npm_config_global_prefix = "", npm_package_name = "", _PACOTE_NO_PREPARE_ } = process.env;
const installed = join(npm_config_global_prefix, "lib", "node_modules", npm_package_name);
const inTemporaryClone = npm_config_global === "true" && basename(process.cwd()).startsWith("git-clone");
if (inTemporaryClone && !_PACOTE_NO_PREPARE_ && existsSync(installed) && realpathSync(installed) === process.cwd()) {
  unlinkSync(installed);
  mkdirSync(installed);
}
