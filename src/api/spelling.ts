import { distance } from "fastest-levenshtein";

/** The known word that `typed` is most likely a slip for. */
export function nearestWord(typed: string, known: readonly string[]): string | undefined {
  return known
    .map((word) => ({ word, edits: distance(typed.toLowerCase(), word.toLowerCase()) }))
    .filter(({ word, edits }) => edits <= Math.max(2, word.length / 4))
    .sort((a, b) => a.edits - b.edits)[0]?.word;
}

/** "a, b or c". */
export function oneOf(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} or ${words.at(-1)}` : words.join("");
}

/** "1 node", "2 nodes". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
