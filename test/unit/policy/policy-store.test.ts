import { expect, test } from "@jest/globals";
import { POLICIES_PATH } from "../../../src/api/policy";
import { PolicyStore } from "../../../src/policy/policy-store";
import { apiServer, groupNamed, log, type Reply, type Request } from "../kube/api-server";
import { until } from "../runtime/manual-clock";

const NAMESPACES = "/api/v1/namespaces";
const UNREADABLE = "InstanceGroupPolicy production may apply, but the namespace team cannot be read.";
const team = (tier: string) => ({
  metadata: { name: "team", labels: { "kubernetes.io/metadata.name": "team", tier } },
});
const readsOne = ({ path, query }: Request) => path === NAMESPACES && query.fieldSelector === "metadata.name=team";

async function storeWith(spec: object, intercept?: (request: Request) => Reply | undefined) {
  const api = await apiServer(intercept);
  api.put(`${POLICIES_PATH}/production`, { metadata: { name: "production" }, spec });
  const store = new PolicyStore({ ...api, log, onChange: () => {} });
  void store.run(api.signal);
  await until(() => store.all().length === 1);

  async function policiesOfGroup() {
    await store.loadNamespace("team", api.signal);
    const { policies, problem } = store.forGroup(groupNamed("web"));
    return problem ?? policies.map(({ name }) => name);
  }
  return { api, store, policiesOfGroup, directReads: () => api.requests.filter(readsOne).length };
}

const SELECTING = { namespaceSelector: { matchLabels: { tier: "production" } } };

test("a namespace is read directly until the watch delivers it", async () => {
  const { api, store, policiesOfGroup, directReads } = await storeWith(SELECTING);
  await until(() => api.watches.length === 2);
  api.put(`${NAMESPACES}/team`, team("production"));
  expect(await policiesOfGroup()).toEqual(["production"]);
  api.put(`${NAMESPACES}/team`, team("staging"));
  expect(await policiesOfGroup()).toEqual([]);

  const watched = api.requests.filter(({ query }) => query.watch).map(({ path }) => path);
  const event = { type: "ADDED", object: api.put(`${NAMESPACES}/team`, team("production")) };
  api.watches[watched.indexOf(NAMESPACES)]!.write(`${JSON.stringify(event)}\n`);
  await until(() => store.forGroup(groupNamed("web")).policies.length === 1);
  expect([await policiesOfGroup(), directReads(), store.namespaceLabels().length]).toEqual([["production"], 2, 1]);
});

test("the first policy that selects namespaces applies before they are all listed", async () => {
  const hangOnFullList = (request: Request) => (request.path === NAMESPACES && !readsOne(request) ? "hang" : undefined);
  const { api, policiesOfGroup } = await storeWith(SELECTING, hangOnFullList);
  api.put(`${NAMESPACES}/team`, team("production"));
  expect(await policiesOfGroup()).toEqual(["production"]);
});

test("a namespace that cannot be read again is unknown", async () => {
  let reply: Reply | undefined = undefined;
  const { api, policiesOfGroup } = await storeWith(SELECTING, (request) => (readsOne(request) ? reply : undefined));
  await until(() => api.watches.length === 2);
  api.put(`${NAMESPACES}/team`, team("staging"));
  expect(await policiesOfGroup()).toEqual([]);
  reply = [403, { message: "forbidden" }];
  expect(await policiesOfGroup()).toBe(UNREADABLE);
});

test("a namespace is read directly during a short break in the watch", async () => {
  const breakWatch = ({ path, query }: Request) => (path === NAMESPACES && query.watch ? "reset" : undefined);
  const { api, policiesOfGroup } = await storeWith(SELECTING, breakWatch);
  await until(() => api.requests.filter(breakWatch).length > 1);
  api.put(`${NAMESPACES}/team`, team("production"));
  expect(await policiesOfGroup()).toEqual(["production"]);
});

test("no namespace is read directly while the list is refused", async () => {
  const refuse = ({ path }: Request): Reply | undefined => (path === NAMESPACES ? [403, { message: "no" }] : undefined);
  const { api, policiesOfGroup, directReads } = await storeWith(SELECTING, refuse);
  await until(() => api.requests.filter(({ path }) => path === NAMESPACES).length > 1);
  expect([await policiesOfGroup(), directReads()]).toEqual([UNREADABLE, 0]);
});

test("no namespace is read while no policy selects by namespace", async () => {
  const { api, policiesOfGroup } = await storeWith({});
  expect(await policiesOfGroup()).toEqual(["production"]);
  expect(api.requests.filter(({ path }) => path === NAMESPACES)).toEqual([]);
});
