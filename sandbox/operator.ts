import { join } from "node:path";
import { request } from "undici";
import { CLUSTER_NAME } from "./aws/identifiers";
import { projectPath } from "./checkout";
import { processEnvironment, type Environment } from "./environment";
import { Daemon } from "./programs/daemon";
import { onFreePort } from "./programs/ports";
import { OPERATOR_ACCESS_KEY, SERVICE_ROLE_ARN } from "./roles";

export const BUILT_COMMAND = projectPath("dist/ig-operator.js");

export interface OperatorOptions {
  /** Flags for `ig-operator run`. They come last, so they override the defaults. */
  readonly flags?: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** Its log is `DIR/<name>.log`. Replicas that run together need different names. */
  readonly name?: string;
  /** The command to run in place of this checkout's build, such as an installed copy. */
  readonly command?: readonly string[];
  /** The endpoint that must answer 200 before it counts as started. */
  readonly waitFor?: "/readyz" | "/healthz";
}

/** The built operator, running as the service account of `config/rbac`, with the IAM roles of `config/iam`. */
export class Operator extends Daemon {
  readonly url: string;

  static async start(sandbox: { dir: string; env: Environment }, options: OperatorOptions = {}): Promise<Operator> {
    return onFreePort(async (port) => {
      const operator = new Operator(sandbox.dir, sandbox.env, port, options);
      try {
        await operator.waitUntil(async () => (await operator.get(options.waitFor ?? "/readyz")).status === 200);
        return operator;
      } catch (error) {
        await operator.kill();
        throw error;
      }
    });
  }

  private constructor(dir: string, environment: Environment, port: number, options: OperatorOptions) {
    const { flags = [], env, name = "operator", command = [process.execPath, BUILT_COMMAND] } = options;
    const identity = { KUBECONFIG: environment.OPERATOR_KUBECONFIG, AWS_ACCESS_KEY_ID: OPERATOR_ACCESS_KEY };
    const defaultFlags = ["--cluster-name", CLUSTER_NAME, "--cloudformation-role-arn", SERVICE_ROLE_ARN];
    super(
      [...command, "run", ...defaultFlags, "--metrics-addr", `127.0.0.1:${port}`, ...flags],
      join(dir, `${name}.log`),
      processEnvironment({ ...environment, ...identity, ...env }),
    );
    this.url = `http://127.0.0.1:${port}`;
  }

  async get(path: string): Promise<{ status: number; text: string }> {
    const { statusCode, body } = await request(this.url + path, { reset: true, headersTimeout: 10_000 });
    return { status: statusCode, text: await body.text() };
  }
}
