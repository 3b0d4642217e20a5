import { parseAllDocuments, type ScalarTag, type Tags } from "yaml";

// kubectl's YAML lies between 1.1 and 1.2: it has the older booleans and integers, but no dates and no base 60.
const olderBoolean: ScalarTag = {
  tag: "tag:yaml.org,2002:bool",
  default: true,
  test: /^([YyNn]|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/,
  resolve: (text) => /^(y|on)/i.test(text),
};

const olderInteger: ScalarTag = {
  tag: "tag:yaml.org,2002:int",
  default: true,
  test: /^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|[0-9][0-9_]*)$/,
  resolve: (text) => {
    const digits = text.replace(/[-+_]/g, "");
    return (text.startsWith("-") ? -1 : 1) * Number(digits.replace(/^0(?=[0-7]+$)/, "0o"));
  },
};

type YamlDocument = { readonly value: unknown } | { readonly error: string };

/** Each document of a YAML or JSON text, as the JSON that kubectl would send. */
export function readYamlDocuments(text: string): YamlDocument[] {
  const customTags = (tags: Tags): Tags => [olderBoolean, olderInteger, ...tags];
  // A lone CR ends a line in YAML, but not for this library.
  const lines = text.replace(/\r\n?/g, "\n");
  return parseAllDocuments(lines, { schema: "core", merge: true, customTags, logLevel: "error" }).map((document) => {
    const [error] = document.errors;
    if (error) return { error: firstLine(error) };
    try {
      // The trip through JSON also refuses an alias that contains itself.
      return { value: JSON.parse(JSON.stringify(document.toJS())) as unknown };
    } catch (error) {
      return { error: firstLine(error as Error) };
    }
  });
}

/** A YAML error without the excerpt that follows it. */
export function firstLine({ message }: Error): string {
  return message.replace(/:?\n.*/s, "");
}
