import { afterEach, expect, jest, test } from "@jest/globals";
import { groupsPath, type InstanceGroup } from "../../../src/api/instance-group";
import { watchStatus } from "../../../src/cli/status-watch";
import { NODES_PATH } from "../../../src/kube/nodes";
import { GROUP_LABEL, groupLabelOf } from "../../../src/provisioners/group-label";
import { apiServer, groupNamed, type Reply, type Request } from "../kube/api-server";
import { ManualClock, until } from "../runtime/manual-clock";

const workers = groupNamed("workers");
const nodeOf = (group: InstanceGroup, name: string) => ({
  metadata: { name, resourceVersion: "9", labels: { [GROUP_LABEL]: groupLabelOf(group) } },
});

afterEach(() => void jest.restoreAllMocks());

/** Watches one group, or an empty namespace, on a terminal. */
async function watching(group?: InstanceGroup, intercept?: (request: Request) => Reply | undefined, output = "text") {
  let screen = "";
  jest.spyOn(console, "clear").mockImplementation(() => void (screen = ""));
  for (const method of ["log", "error"] as const) {
    jest.spyOn(console, method).mockImplementation((text) => void (screen += text));
  }
  const api = await apiServer(intercept);
  if (group) api.put(`${groupsPath("team")}/${group.metadata.name}`, group);
  api.put(`${NODES_PATH}/node-b`, nodeOf(workers, "node-b"));
  api.put(`${NODES_PATH}/node-z`, nodeOf(groupNamed("other"), "node-z"));

  const clock = new ManualClock();
  let draws = 0;
  const sleep = clock.sleep.bind(clock);
  // Each draw ends in a sleep of one second.
  clock.sleep = (ms, signal) => {
    if (ms === 1000) draws++;
    return sleep(ms, signal);
  };
  void watchStatus({ kube: api.client, namespace: "team", flags: { output, watch: true } }, group, clock, api.signal);
  await until(() => draws > 0);

  async function redraw() {
    const before = draws;
    clock.advance(1000);
    await until(() => draws > before);
    return screen;
  }
  const nodeLists = () => api.requests.filter(({ path, query }) => path === NODES_PATH && !query.watch).length;
  return { ...api, redraw, nodeLists };
}

test("the notice that there is no group stays on the screen until there is one", async () => {
  const { redraw, send, watches } = await watching();
  expect(await redraw()).toContain("There is no InstanceGroup in the namespace team.");
  await until(() => watches.length);
  send("ADDED", workers);
  let screen = "";
  while (!screen.includes("workers")) screen = await redraw();
  expect(screen).not.toContain("There is no");
});

test("JSON has no notice", async () => {
  const { redraw } = await watching(undefined, undefined, "json");
  expect(JSON.parse(await redraw())).toEqual([]);
});

test("a group's Nodes are watched, and not listed for each redraw", async () => {
  const { redraw, nodeLists, requests, watches } = await watching(workers);
  for (let count = 0; count < 5; count++) await redraw();
  await until(() => nodeLists() > 5 || watches.length === 2);
  const listsSoFar = nodeLists();
  await redraw();
  expect(nodeLists()).toBe(listsSoFar);

  const watchRequests = requests.filter(({ query }) => query.watch);
  const index = watchRequests.findIndex(({ path }) => path === NODES_PATH);
  expect(watchRequests[index].query.labelSelector).toBe(`${GROUP_LABEL}=${groupLabelOf(workers)}`);
  watches[index].write(`${JSON.stringify({ type: "ADDED", object: nodeOf(workers, "node-a") })}\n`);
  let screen = "";
  while (!screen.includes("node-a")) screen = await redraw();
  expect([screen.match(/^node-\w/gm), nodeLists()]).toEqual([["node-a", "node-b"], listsSoFar]);
});

test("a user who may list Nodes but not watch them still sees them change", async () => {
  const { redraw, put } = await watching(workers, ({ path, query }) =>
    path === NODES_PATH && query.watch ? [403, {}] : undefined,
  );
  await redraw();
  put(`${NODES_PATH}/node-c`, nodeOf(workers, "node-c"));
  let screen = "";
  while (!screen.includes("node-c")) screen = await redraw();
  expect(screen.match(/^node-\w/gm)).toEqual(["node-b", "node-c"]);
});

test("a user who may not read Nodes sees the group without them, and is told why", async () => {
  const { redraw } = await watching(workers, ({ path }) => (path === NODES_PATH ? [403, {}] : undefined));
  const screen = await redraw();
  expect([screen.includes("team/workers"), screen.includes("node-b")]).toEqual([true, false]);
  expect(screen).toContain("You do not have permission to list Nodes");
});
