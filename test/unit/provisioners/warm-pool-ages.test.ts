import { expect, test } from "@jest/globals";
import { observeGroup, recordWarmPoolExits } from "../../../src/provisioners/observe-group";
import { simulatedGroup } from "../controllers/simulated-group";

test("after each restart, an instance's exit from the warm pool is dated by its Node", async () => {
  const group = await simulatedGroup({});
  const joinedAt = Date.now();
  const sources = {
    ...group.services,
    nodes: { problem: () => undefined, byInstance: () => ({ createdAt: joinedAt }) },
  };
  async function launchTimesAfterRestart() {
    group.skip(3_600_000);
    const exits = new Map<string, number>();
    recordWarmPoolExits(sources as never, group.name, exits);
    const { instances } = await observeGroup(sources as never, group.identity(), exits, new AbortController().signal);
    return instances.map(({ details }) => details?.launchedAt);
  }
  expect([await launchTimesAfterRestart(), await launchTimesAfterRestart()]).toEqual([[joinedAt], [joinedAt]]);
});
