import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse, quote } from "shell-quote";
import { ADMIN_KEY } from "./aws/http/call-log";
import { REGION } from "./aws/identifiers";

export type Environment = ReturnType<typeof environmentFor>;

/** The variables that point kubectl, the AWS tools and the operator at the sandbox in this folder. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the type is this list of names
export function environmentFor(dir: string, awsUrl: string) {
  return {
    KUBECONFIG: join(dir, "admin.kubeconfig"),
    OPERATOR_KUBECONFIG: join(dir, "operator.kubeconfig"),
    ADVISOR_KUBECONFIG: join(dir, "advisor.kubeconfig"),
    KUBECACHEDIR: join(dir, "kubectl-cache"),
    PATH: [join(dir, "bin"), process.env.PATH].join(delimiter),
    AWS_ENDPOINT_URL: awsUrl,
    AWS_REGION: REGION,
    AWS_DEFAULT_REGION: REGION,
    AWS_ACCESS_KEY_ID: ADMIN_KEY,
    AWS_SECRET_ACCESS_KEY: "sandbox",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    AWS_EC2_METADATA_DISABLED: "true",
  };
}

/** A profile, a token or an endpoint for one service could lead a command to the user's real account or cluster. */
function mayReachRealAccount(name: string): boolean {
  return /^(AWS_|KUBERNETES_SERVICE_)/.test(name);
}

/** The environment for a child process: ours without the user's AWS and cluster settings, plus these variables. */
export function processEnvironment(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !mayReachRealAccount(name))),
    ...variables,
  };
}

/** The file is written atomically, because its presence signals that the sandbox is ready. */
export function writeEnvironmentFile(path: string, environment: Environment): void {
  const commonlySet = ["AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"];
  const unwanted = new Set([...commonlySet, ...Object.keys(process.env).filter(mayReachRealAccount)]);
  const lines = [
    `unset ${quote([...unwanted].filter((name) => !(name in environment)))}`,
    ...Object.entries(environment).map(
      ([name, value]) => `export ${name}=${/^[\w:./-]+$/.test(value) ? value : quote([value])}`,
    ),
  ];
  writeFileSync(`${path}.partial`, `${lines.join("\n")}\n`);
  renameSync(`${path}.partial`, path);
}

export function readEnvironmentFile(path: string): Environment {
  const assignments = readFileSync(path, "utf8").matchAll(/^export (\w+)=(.*)$/gm);
  return Object.fromEntries([...assignments].map(([, name, value = ""]) => [name, parse(value)[0]])) as Environment;
}
