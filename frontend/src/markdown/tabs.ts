import type { MarkedToken, Tokens } from "marked";

const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";
const unindented = (text: string) => text.replace(/^[ \t]+/gm, "");

/** The lexer turns the tabs that indent a list's lines into spaces. This puts those of its code blocks back. */
export function restoreTabs(list: Tokens.List) {
  if (!list.raw.includes("\t")) return;
  const [written, bare] = [list.raw.split("\n"), unindented(list.raw)];
  let [at, line] = [0, 0];
  for (const code of codeIn(list)) {
    const sought = unindented(code.raw).trimEnd();
    const start = bare.indexOf(sought, at);
    if (start < 0) continue;
    line += bare.slice(at, start).split("\n").length - 1;
    const first = code.codeBlockStyle === "indented" ? line : line + 1;
    code.text = code.text
      .split("\n")
      .map((each, index) => indentAs(written[first + index] ?? "", each))
      .join("\n");
    at = start + sought.length;
    line += sought.split("\n").length - 1;
  }
}

/** Tabs after a quote's mark are left alone, so quotes are not searched. */
function codeIn(token: MarkedToken): Tokens.Code[] {
  if (token.type === "code") return [token];
  return token.type === "list" ? token.items.flatMap((item) => (item.tokens as MarkedToken[]).flatMap(codeIn)) : [];
}

/** Gives a line the end of its written indent, as wide as the one that it has. Part of a tab stays spaces. */
function indentAs(written: string, line: string): string {
  const [indent, spaces] = [indentOf(written), indentOf(line)];
  if (!indent.includes("\t") || spaces.includes("\t")) return line;
  let end = 0;
  const columns = indent.split("").map((blank) => {
    const column = end;
    end += blank === "\t" ? 4 - (end % 4) : 1;
    return column;
  });
  const from = end - spaces.length;
  const kept = columns.findIndex((column) => column >= from);
  const column = columns[kept];
  return column === undefined ? line : " ".repeat(column - from) + indent.slice(kept) + line.slice(spaces.length);
}
