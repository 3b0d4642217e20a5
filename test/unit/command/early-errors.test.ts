import { describe, expect, test } from "@jest/globals";
import { useCommandWithoutCluster } from "./built-command";

const cli = await useCommandWithoutCluster();

describe("a start that cannot work says what to do, in one line", () => {
  const noKeys = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
  const irsa = { AWS_ROLE_ARN: "arn:aws:iam::123456789012:role/a", AWS_WEB_IDENTITY_TOKEN_FILE: "/no/token" };

  test.each([
    ["no credentials", noKeys, /No AWS credentials .* Pod Identity or IRSA/],
    ["a role that cannot be assumed", { ...noKeys, ...irsa }, /No AWS credentials .*\/no\/token/],
    ["no region", { AWS_REGION: undefined, AWS_DEFAULT_REGION: undefined }, /Set AWS_REGION/],
    ["no kubeconfig", { KUBECONFIG: undefined }, /No kubeconfig .* Set KUBECONFIG/],
  ])("%s", async (_, env, message) => {
    const outcome = await cli(["run", "--metrics-addr", "127.0.0.1:0"], env);
    expect(outcome).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(outcome.stderr).toMatch(message);
  });
});

describe("recommend", () => {
  test.each([
    [["manual", "--spot", "0"], "above 0.001"],
    [["manual"], "Give --spot PRICE or --on-demand"],
    [["a/b/c", "--spot"], "NAMESPACE/NAME"],
    [["team/guarded", "--spot", "-n", "default"], "Give the namespace once"],
  ])("refuses the arguments %j", async (args, message) => {
    expect(await cli(["recommend", ...args])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  });
});
