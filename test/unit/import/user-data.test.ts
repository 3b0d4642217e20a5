import { gzipSync } from "node:zlib";
import { test } from "@jest/globals";
import { stringify } from "yaml";
import { base64, expectImport, registration, type Row } from "./old-group";

const userData = (text: string | Buffer) => ({ data: { UserData: base64(text) } });
const mime = (...parts: [string, string][]) =>
  `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n${parts.map(([type, body]) => `--B\nContent-Type: ${type}\n\n${body}\n`).join("")}--B--\n`;
const nodeConfig = (spec: object) => stringify({ apiVersion: "node.eks.aws/v1alpha1", kind: "NodeConfig", spec });
const FLAGS = "--node-labels=team=a --register-with-taints=gpu=yes:NoSchedule";

test.each<Row>([
  [
    "a script around bootstrap.sh",
    userData(
      `#!/bin/bash\r\necho before\r\n/etc/eks/bootstrap.sh prod --dns-cluster-ip 10.100.0.10 --b64-cluster-ca $CA \\\r\n --use-max-pods false --local-disks raid0 --kubelet-extra-args "${FLAGS} --node-labels=id=$ID,node.kubernetes.io/role=web --max-pods 20 --eviction-hard=memory.available<5% --node-ip=$IP"\r\necho after\r\n`,
    ),
    {
      ...registration,
      bootstrapOptions: { maxPods: 20 },
      bootstrapArguments: "--eviction-hard=memory.available<5%",
      userData: [
        { stage: "PreBootstrap", data: "#!/bin/bash\necho before\n" },
        { stage: "PostBootstrap", data: "#!/bin/bash\necho after\n" },
      ],
    },
    ["--local-disks", "is split", "take out any secret", "label id=$ID: left out", "--node-ip: left out"],
  ],
  [
    "a script that joins in a way of its own",
    userData("#!/bin/bash\nif true; then\n  /etc/eks/bootstrap.sh prod\nfi\n"),
    {},
    ["a script is left out", "does not show how"],
  ],
  [
    "instance-manager's wait in a warm pool",
    userData(
      `#!/bin/bash\n\nif [[ $(type -P $(which aws)) ]] && true ; then\n\tif warm; then\n\t\texit 0\n\tfi\nfi\nset -o xtrace\n/etc/eks/bootstrap.sh prod --kubelet-extra-args '--node-labels=empty="",instancemgr.keikoproj.io/image=ami-1 --register-with-taints= '\nset +o xtrace\n`,
    ),
    { labels: { empty: "" } },
    [],
  ],
  [
    "eksctl's packed cloud-config",
    userData(
      gzipSync(
        `#cloud-config\n${stringify({
          packages: null,
          runcmd: [["/bin/bash", "-c", "echo secret"], ["/var/lib/cloud/scripts/eksctl/bootstrap.al2.sh"]],
          write_files: [
            { path: "/etc/eksctl/kubelet-extra.json", content: '{"a":1}' },
            {
              path: "/etc/eksctl/kubelet.env",
              content:
                "NODE_LABELS=alpha.eksctl.io/nodegroup-name=web,team=a\nNODE_TAINTS=gpu=yes:NoSchedule\nCLUSTER_DNS=169.254.20.10",
            },
          ],
        })}`,
      ),
    ),
    { ...registration, bootstrapArguments: "--cluster-dns=169.254.20.10" },
    ["kubelet-extra.json, runcmd (1).", "alpha.eksctl.io/*: left out"],
  ],
  [
    "a NodeConfig among other parts",
    userData(
      mime(
        ["text/x-shellscript", "#!/bin/sh\necho é"],
        ["text/cloud-boothook", "echo early"],
        [
          "application/node.eks.aws",
          nodeConfig({
            cluster: { name: "prod" },
            kubelet: {
              flags: [`${FLAGS},node.cilium.io/agent-not-ready:NoExecute`],
              config: { maxPods: 9, evictionHard: {} },
            },
          }),
        ],
      ),
    ),
    {
      ...registration,
      startupTaints: [{ key: "node.cilium.io/agent-not-ready", effect: "NoExecute" }],
      bootstrapOptions: { maxPods: 9 },
      userData: [
        { stage: "PreBootstrap", data: expect.stringMatching(/^#!\/bin\/sh\necho é\n?$/) },
        { stage: "NodeConfigYaml", data: nodeConfig({ kubelet: { config: { evictionHard: {} } } }) },
      ],
    },
    ["text/cloud-boothook is left out", "take out any secret"],
  ],
  [
    "only the last --register-with-taints counts, as it does for the kubelet",
    userData(nodeConfig({ kubelet: { flags: ["--register-with-taints=replaced:NoSchedule", FLAGS] } })),
    registration,
    [],
  ],
  [
    "a flag overrules the kubelet's configuration, even that of a later NodeConfig",
    userData(
      [
        nodeConfig({ kubelet: { flags: [FLAGS, "--max-pods=20"] } }),
        nodeConfig({ kubelet: { config: { maxPods: 9, registerWithTaints: [{ key: "a", effect: "NoExecute" }] } } }),
      ].join("---\n"),
    ),
    { ...registration, bootstrapOptions: { maxPods: 20 } },
    [],
  ],
  [
    "a later NodeConfig without taints keeps those of an earlier one",
    userData(
      [
        nodeConfig({ kubelet: { config: { registerWithTaints: [{ key: "a", effect: "NoExecute" }] } } }),
        nodeConfig({ kubelet: { config: { maxPods: 9 } } }),
      ].join("---\n"),
    ),
    { taints: [{ key: "a", effect: "NoExecute" }], bootstrapOptions: { maxPods: 9 } },
    [],
  ],
  [
    "a script in a part after the one that calls bootstrap.sh still runs after it",
    userData(
      mime(
        ["text/x-shellscript", "#!/bin/sh\necho before"],
        ["text/x-shellscript", "#!/bin/sh\n/etc/eks/bootstrap.sh prod"],
        ["text/x-shellscript", "#!/bin/sh\necho after"],
      ),
    ),
    {
      userData: [
        { stage: "PreBootstrap", data: expect.stringContaining("echo before") },
        { stage: "PostBootstrap", data: expect.stringContaining("echo after") },
      ],
    },
    ["take out any secret"],
  ],
  [
    "Bottlerocket",
    userData(
      '[settings.kubernetes]\ncluster-name = "prod"\nmax-pods = 9\nevent-qps = 5\nnode-labels.team = "a"\nnode-taints.gpu = ["yes:NoSchedule"]',
    ),
    {
      ...registration,
      bootstrapOptions: { maxPods: 9 },
      userData: [{ stage: "PreBootstrap", data: "[settings.kubernetes]\nevent-qps = 5\n" }],
    },
    ["take out any secret"],
  ],
  [
    "Windows",
    userData(`<powershell>& $Start -KubeletExtraArgs '${FLAGS}'</powershell>`),
    registration,
    ["only -KubeletExtraArgs"],
  ],
  ["damaged user data", userData(gzipSync("#!/bin/bash").subarray(0, 12)), {}, ["cannot be unpacked"]],
])("%s", (_, differences, configuration, notes) => expectImport(differences, configuration, notes));
