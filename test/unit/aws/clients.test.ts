import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { DeleteStackCommand } from "@aws-sdk/client-cloudformation";
import { afterAll, expect, test } from "@jest/globals";
import { environmentFor, processEnvironment } from "../../../sandbox/environment";
import { connectAws } from "../../../src/aws/clients";
import { systemClock } from "../../../src/runtime/clock";

const originalEnvironment = process.env;
afterAll(() => void (process.env = originalEnvironment));

test("a call that is aborted between two attempts ends with the abort, not after the retry", async () => {
  const server = createServer((_, response) => response.writeHead(503).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  process.env = processEnvironment({
    ...environmentFor("unused", `http://127.0.0.1:${(server.address() as AddressInfo).port}`),
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
  });
  const stopping = new AbortController();
  const aws = await connectAws({ clock: systemClock, onCall: () => stopping.abort(new Error("stopped")) });
  try {
    const call = aws.cloudFormation.send(new DeleteStackCommand({ StackName: "a" }), { abortSignal: stopping.signal });
    await expect(call).rejects.toThrow(/^stopped$/);
  } finally {
    aws.close();
    server.close();
  }
});
