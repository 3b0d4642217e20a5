import { parse, stringify } from "yaml";
import { z } from "zod";
import type { Problem } from "../../api/group-spec";
import { firstLine } from "../../api/yaml-documents";
import { kubeletWords } from "./kubelet";
import { bashScript, bashWord, linuxProblems, linuxScript, stageLines, stateFolder } from "./linux-script";
import { type Draft, type NodeSetup, type Stage, stageProblem, stagesOf } from "./node-setup";

interface Part {
  readonly type: string;
  readonly body: string;
}

const nodeConfigType = "application/node.eks.aws";
const apiVersion = "node.eks.aws/v1alpha1";
const nodeConfigHeader = z.object({ apiVersion: z.literal(apiVersion), kind: z.literal("NodeConfig") });

const postBootstrapScript = `${stateFolder}/post-bootstrap`;
const postBootstrapUnitName = "ig-operator-post-bootstrap.service";
// No Requires=: that would end a stage that restarts the kubelet.
const postBootstrapUnit = `[Unit]
Description=PostBootstrap stages of the instance group
After=kubelet.service

[Service]
Type=oneshot
RemainAfterExit=yes
KillMode=process
ExecStart=/bin/bash ${postBootstrapScript}

[Install]
WantedBy=kubelet.service`;

export function amazonLinux2023UserData(setup: NodeSetup): Draft {
  const overrides = stagesOf(setup, "NodeConfigYaml");
  const needsScript = setup.stages.length > overrides.length || setup.mounts.length > 0 || setup.warmPool;
  const parts = [nodeConfig(setup), ...overrides.map(({ data }) => data)].map((body) => ({
    type: nodeConfigType,
    body,
  }));
  if (needsScript) parts.push({ type: "text/x-shellscript", body: linuxScript(setup, postBootstrapLines(setup)) });
  return { text: multipart(parts), problems: [...linuxProblems(setup), ...overrides.flatMap(nodeConfigProblems)] };
}

function nodeConfig({ cluster, kubelet }: NodeSetup): string {
  const spec = {
    cluster: {
      name: cluster.name,
      apiServerEndpoint: cluster.endpoint,
      certificateAuthority: cluster.certificateAuthority,
      cidr: cluster.serviceCidr,
    },
    kubelet: {
      config: kubelet.maxPods === undefined ? undefined : { maxPods: kubelet.maxPods },
      flags: kubeletWords({ ...kubelet, maxPods: undefined }),
    },
  };
  // nodeadm reads YAML 1.1, where a cluster named `on` needs quotes.
  return stringify({ apiVersion, kind: "NodeConfig", spec }, { compat: "yaml-1.1", lineWidth: 0 });
}

/** nodeadm starts the kubelet only after every script has ended, so what comes later is left to systemd. */
function postBootstrapLines(setup: NodeSetup): string[] {
  const stages = stagesOf(setup, "PostBootstrap");
  if (stages.length === 0) return [];
  const script = bashScript(["until systemctl is-active --quiet kubelet; do sleep 1; done", ...stageLines(stages)]);
  return [
    `mkdir -p ${stateFolder}`,
    `install -m 700 /dev/null ${postBootstrapScript}`,
    // A stage is one quoted line, so none can end the here-document.
    `cat >${postBootstrapScript} <<'END_OF_SCRIPT'\n${script}END_OF_SCRIPT`,
    `printf '%s\\n' ${bashWord(postBootstrapUnit)} >/etc/systemd/system/${postBootstrapUnitName}`,
    `systemctl enable ${postBootstrapUnitName}`,
  ];
}

function nodeConfigProblems(stage: Stage): Problem[] {
  try {
    if (nodeConfigHeader.safeParse(parse(stage.data, { logLevel: "error" })).success) return [];
    return [stageProblem(stage, `must be a NodeConfig, with "apiVersion: ${apiVersion}" and "kind: NodeConfig"`)];
  } catch (error) {
    return [stageProblem(stage, `is not one YAML document: ${firstLine(error as Error)}`)];
  }
}

function multipart(parts: readonly Part[]): string {
  let boundary = "ig-operator-part";
  for (let attempt = 1; parts.some(({ body }) => body.includes(boundary)); attempt++) {
    boundary = `ig-operator-${attempt}-part`;
  }
  return [
    "MIME-Version: 1.0",
    `Content-Type: multipart/mixed; boundary="${boundary}"`,
    "",
    ...parts.flatMap(({ type, body }) => [`--${boundary}`, `Content-Type: ${type}`, "", body]),
    `--${boundary}--`,
    "",
  ].join("\n");
}
