// Bundles the command into one file: npm applies our undici override only in the root project, and a bundle starts
// three times as fast in half the memory.
import { chmodSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** Empties modules that a dependency imports whole and that the command never reaches. They cost 20 MiB to load. */
const withoutUnusedModules = {
  name: "without-unused-modules",
  setup({ onLoad }) {
    // client-node's generated API classes: only its kubeconfig and authentication are used.
    onLoad({ filter: /client-node.dist.gen.index\.js$/ }, () => ({
      contents: "export const createConfiguration = undefined, ServerConfiguration = undefined;",
    }));
    // zod's messages in other languages. It loads English by itself.
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: "" }));
  },
};

const outfile = "dist/ig-operator.js";
const { outputFiles } = await build({
  entryPoints: ["src/cli/main.ts"],
  outfile,
  write: false,
  bundle: true,
  platform: "node",
  target: "node20",
  format: "esm",
  mainFields: ["module", "main"],
  minify: true,
  keepNames: true,
  plugins: [withoutUnusedModules],
  banner: {
    js: '#!/usr/bin/env node\nimport { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
});

// Renamed into place, so that a sandbox starting meanwhile never reads half a file.
const partial = `${outfile}.${process.pid}`;
mkdirSync("dist", { recursive: true });
writeFileSync(partial, outputFiles[0].contents);
chmodSync(partial, 0o755);
renameSync(partial, outfile);
