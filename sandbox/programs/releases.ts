import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { EnvHttpProxyAgent, fetch } from "undici";

export const KUBERNETES_VERSION = "1.34.3";
const ETCD_VERSION = "3.6.5";

const KUBERNETES_RELEASE_URL = `https://dl.k8s.io/release/v${KUBERNETES_VERSION}`;
const ETCD_RELEASE_URL = `https://github.com/etcd-io/etcd/releases/download/v${ETCD_VERSION}`;

/** Downloads the control plane's programs from their projects' own releases. */
export async function downloadReleases(folder: string): Promise<void> {
  if (process.platform !== "linux") throw new Error("Kubernetes releases its servers for Linux only.");
  const architecture = process.arch === "x64" ? "amd64" : process.arch;
  await mkdir(folder, { recursive: true });

  for (const program of ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"]) {
    const url = `${KUBERNETES_RELEASE_URL}/bin/linux/${architecture}/${program}`;
    const checksum = (await download(`${url}.sha256`)).toString().trim();
    await saveVerified(url, checksum, join(folder, program));
  }

  const release = `etcd-v${ETCD_VERSION}-linux-${architecture}`;
  const archive = `${release}.tar.gz`;
  const checksums = (await download(`${ETCD_RELEASE_URL}/SHA256SUMS`)).toString().split("\n");
  const checksum = checksums.find((line) => line.endsWith(archive))?.split(" ")[0];
  await saveVerified(`${ETCD_RELEASE_URL}/${archive}`, checksum, join(folder, archive));
  await promisify(execFile)("tar", ["-xzf", archive, "--strip-components=1", `${release}/etcd`], { cwd: folder });
  await rm(join(folder, archive));
}

async function saveVerified(url: string, checksum: string | undefined, path: string): Promise<void> {
  console.error(`Downloading ${url}`);
  const bytes = await download(url);
  if (createHash("sha256").update(bytes).digest("hex") !== checksum) {
    throw new Error(`${url} does not match its published checksum.`);
  }
  await writeFile(path, bytes, { mode: 0o755 });
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url, { dispatcher: new EnvHttpProxyAgent() }).catch((cause: unknown) => {
    throw new Error(`${url} cannot be reached.`, { cause });
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}
