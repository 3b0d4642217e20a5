import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

interface RawResult {
  readonly response: { readonly statusCode: number; body: Readable | Uint8Array };
}

interface Command {
  readonly middlewareStack: { add(middleware: never, options: never): void };
}

/**
 * Remembers the members of repeated reads. Parsing XML is nearly all that a poll costs, and holds up everything else
 * while it lasts, so a member that comes back byte for byte the same is cut out of the response before the SDK sees it.
 */
export class UnchangedMembers<Item extends object> {
  private earlier = new Map<string, Item>();
  private current = new Map<string, Item>();

  /** Forgets the members that no read has met since the last listing began. */
  startListing(): void {
    this.earlier = this.current;
    this.current = new Map();
  }

  /** Call before sending the command. The result takes the items that the SDK parsed, and gives the whole page's. */
  intercept(command: Command): (parsed: Item[]) => Item[] {
    let members: { hash: string; known: Item | undefined }[] = [];
    const cutKnownMembers = (next: (args: unknown) => Promise<RawResult>) => async (args: unknown) => {
      const result = await next(args);
      const { response } = result;
      if (response.statusCode !== 200) return result;
      const body = await buffer(response.body as Readable);
      const kept: Buffer[] = [];
      let keptUpTo = 0;
      members = outermostMembers(body).map(([start, end]) => {
        const hash = createHash("sha256").update(body.subarray(start, end)).digest("base64");
        const known = this.current.get(hash) ?? this.earlier.get(hash);
        kept.push(body.subarray(keptUpTo, known ? start : end));
        keptUpTo = end;
        return { hash, known };
      });
      response.body = Buffer.concat([...kept, body.subarray(keptUpTo)]);
      return result;
    };
    command.middlewareStack.add(cutKnownMembers as never, { step: "deserialize", priority: "low" } as never);

    return (parsed) => {
      const fresh = members.filter(({ known }) => !known);
      if (fresh.length !== parsed.length)
        throw new Error(`Found ${fresh.length} new members, but parsed ${parsed.length}`);
      const unread = parsed.values();
      return members.map(({ hash, known }) => {
        const item = known ?? unread.next().value!;
        this.current.set(hash, item);
        return item;
      });
    };
  }
}

/** Where each begins and ends. XML escapes `<` in text, so these tags can be nothing else. */
function outermostMembers(xml: Buffer): [start: number, end: number][] {
  const spans: [number, number][] = [];
  let [depth, start] = [0, 0];
  // As Latin-1, each byte is one character, so positions in the text are positions in the buffer.
  for (const { 0: tag, index } of xml.toString("latin1").matchAll(/<\/?member>/g)) {
    if (tag === "<member>" && depth++ === 0) start = index;
    if (tag === "</member>" && --depth === 0) spans.push([start, index + tag.length]);
  }
  return spans;
}
