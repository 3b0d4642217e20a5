import { expect, test } from "@jest/globals";
import type { InstanceGroup } from "../../../src/api/instance-group";
import type { SubnetDetails } from "../../../src/aws/subnet-details";
import { Findings, type Report } from "../../../src/doctor/finding";
import { findInstallation, type Installation } from "../../../src/doctor/installation";
import { checkLeader } from "../../../src/doctor/leader";
import { letsRuleSend } from "../../../src/doctor/queue-policy";
import { missingPaths } from "../../../src/doctor/schema-paths";
import { checkSubnets } from "../../../src/doctor/subnets";
import type { KubeClient } from "../../../src/kube/client";
import { KubeError } from "../../../src/kube/kube-error";

const signal = new AbortController().signal;

async function linesOf(run: (report: Report) => unknown) {
  const findings = new Findings();
  await findings.check("Test", run);
  return findings.all.map(({ result, message }) => `${result}: ${message}`);
}

const subnet = (id: string, more: Partial<SubnetDetails> = {}): SubnetDetails => ({
  id,
  name: `name-of-${id}`,
  ipv4: { size: 251, free: 200 },
  isPublic: false,
  assignsPublicAddresses: false,
  ...more,
});
const group = (spec: unknown) =>
  ({ metadata: { namespace: "team", name: "web" }, spec, status: { activeScalingGroupName: "web" } }) as InstanceGroup;
const using = (...subnets: string[]) => group({ "eks-cf": { configuration: { subnets } } });

test.each([
  ["a tenth is free", { ipv4: { size: 251, free: 26 } }, /^ok/],
  ["less is free", { ipv4: { size: 251, free: 25 } }, /^warning: a, which is used by team\/web, has only 25 of 251/],
  ["a small subnet has no room for a node", { ipv4: { size: 27, free: 19 } }, /^warning.*only 19/],
  ["it has only IPv6", { ipv4: undefined }, /^ok/],
  ["it is public", { isPublic: true, assignsPublicAddresses: true }, /^warning.*get public addresses/],
  ["it is public and gives no address", { isPublic: true }, /^warning.*cannot reach the internet/],
])("a group's subnet, when %s", async (_, details, line) => {
  const sources = { subnets: [subnet("a", details)], groups: [using("name-of-a")], scalingGroups: [] };
  expect(await linesOf((report) => checkSubnets(report, sources))).toEqual([expect.stringMatching(line)]);
});

test("a subnet that only the scaling group names counts, whatever the spec holds", async () => {
  const sources = {
    subnets: [subnet("a", { isPublic: true })],
    groups: [group({ eks: { configuration: { subnets: 7 } } })],
    scalingGroups: [{ name: "web", subnets: ["a"] }],
  };
  expect(await linesOf((report) => checkSubnets(report, sources))).toEqual([expect.stringMatching(/^warning: a, /)]);
});

test.each([
  ["lists the suitable subnets", [subnet("a", { isPublic: true }), subnet("b")], /^ok: .*have room: b\.$/],
  ["warns if no subnet is suitable", [subnet("a", { isPublic: true })], /^warning: Every subnet/],
])("without a group, the check %s", async (_, subnets, line) => {
  const sources = { subnets, groups: [], scalingGroups: [] };
  expect(await linesOf((report) => checkSubnets(report, sources))).toEqual([expect.stringMatching(line)]);
});

const RULE = "arn:aws:events:us-west-2:123456789012:rule/ours";
test.each([
  [{}, true],
  [{ Principal: { Service: ["events.amazonaws.com", "sqs.amazonaws.com"] }, Action: ["SQS:*"] }, true],
  [{ Principal: "*", Condition: { ArnLike: { "AWS:SourceArn": "arn:aws:events:*" } } }, true],
  [{ Condition: { Bool: { "aws:SecureTransport": true } } }, true],
  [{ Condition: { ArnEquals: { "aws:SourceArn": [`${RULE}-old`] } } }, false],
  [{ Principal: { Service: "sns.amazonaws.com" } }, false],
  [{ Action: "sqs:ReceiveMessage" }, false],
  [{ Action: undefined, NotAction: "sqs:SendMessage" }, false],
  [{ Effect: "Deny" }, false],
])("a queue's policy with %j lets the rule send: %s", (change, expected) => {
  const usual = { Effect: "Allow", Principal: { Service: "events.amazonaws.com" }, Action: "sqs:SendMessage" };
  expect(letsRuleSend(JSON.stringify({ Statement: { ...usual, ...change } }), RULE)).toBe(expected);
});

test("a CRD lacks a field once, and may lack a value of an enum", () => {
  const schema = { properties: { list: { items: { properties: { reason: { enum: ["Old"] } } } }, extra: {} } };
  const wanted = ["list", "list.reason", "list.reason=Old", "list.reason=New", "a", "a.b", "a.b=c", "ab"];
  expect(missingPaths(wanted, schema)).toEqual(["list.reason=New", "a", "ab"]);
});

const deployment = (namespace: string, container: object = {}) => ({
  metadata: { namespace },
  spec: { template: { spec: { containers: [{ name: "sidecar" }, { name: "ig-operator", ...container }] } } },
});
const withVariable = (variable: object) => [
  deployment("a", { args: ["$(NAME)"], env: [{ name: "NAME", ...variable }] }),
];

test.each([
  ["two installations", [deployment("a"), deployment("b")], /^problem: The operator is installed in a and b/],
  ["flags that run refuses", withVariable({ value: "bad" }), /^problem: Correct the operator's flags.*refused/],
  ["a variable from a Secret", withVariable({ valueFrom: {} }), /^unchecked: .*\$\(NAME\)/],
  ["no right to look", new KubeError(403, { message: "forbidden" }), /^unchecked: .*in the operator's pod/],
  ["a failing API server", new Error("timed out"), /^unchecked: timed out\. Run doctor again/],
])("the search for the operator, with %s", async (_, answer, line) => {
  const client = {
    list: async () => (answer instanceof Error ? Promise.reject(answer) : answer),
  } as unknown as KubeClient;
  const readFlags = (args: readonly string[]) => {
    if (args.includes("bad")) throw new Error("refused");
    return { allowedStrategyKinds: [] };
  };
  const search = { namespace: undefined, readFlags };
  const lines = await linesOf((report) => findInstallation(report, { client, userName: "me" }, search, signal));
  expect(lines).toEqual([expect.stringMatching(line)]);
});

test.each([
  [true, "pod_1", 59, /^ok: pod holds/],
  [true, "pod_1", 61, /^problem/],
  [true, "", 1, /^problem/],
  [false, "", 1, /^warning: .*--enable-leader-election/],
])(
  "leader election %s, holder '%s', renewed %i seconds ago",
  async (enableLeaderElection, holderIdentity, age, line) => {
    const lease = { spec: { holderIdentity, renewTime: new Date(0).toISOString() } };
    const client = { get: async () => lease } as unknown as KubeClient;
    const installation = { serviceAccount: { namespace: "a" }, flags: { enableLeaderElection } } as Installation;
    const lines = await linesOf((report) => checkLeader(report, client, installation, age * 1000, signal));
    expect(lines).toEqual([expect.stringMatching(line)]);
  },
);
