import type { MarkedToken, Tokens } from "marked";

type Split = (text: string) => MarkedToken[];

const opensBlock = /^ {0,3}(?:(?:[-+*]|\d+[.)]|#{1,6})(?:\s|$)|>|```|~~~|(?:[-*_] *){3,}$)/;

/**
 * Reads a long code block, quote or list item, which the text starts with, by its lines: the lexer would need it whole.
 * block is the lexer's reading of its beginning. The result's raw is all the text that it takes.
 */
export function readContainer(block: MarkedToken, text: string, split: Split): MarkedToken | null {
  const lines = text.split("\n");
  const rawOf = (count: number) =>
    text.slice(
      0,
      lines.slice(0, count).reduce((sum, line) => sum + line.length + 1, 0),
    );

  if (block.type === "code" && block.codeBlockStyle !== "indented") {
    const [, indent = "", fence = ""] = /^( *)(`+|~+)/.exec(text) ?? [];
    const closing = new RegExp(`^ {0,3}${fence}+[ \t]*$`);
    const end = lines.findIndex((line, index) => index > 0 && closing.test(line));
    const body = lines.slice(1, end >= 0 ? end : text.endsWith("\n") ? -1 : undefined).join("\n");
    const code = indent ? body.replace(new RegExp(`^ {1,${indent.length}}`, "gm"), "") : body;
    // As the lexer does, a blank last line gets its line end.
    return { ...block, raw: end < 0 ? text : rawOf(end + 1), text: code.endsWith("\n") ? `${code}\n` : code };
  }
  if (block.type === "blockquote") {
    const inner = innerLines(lines, /^ {0,3}> ?/, false);
    return { ...block, raw: rawOf(inner.length), tokens: split(inner.join("\n")) };
  }
  const item = block.type === "list" && block.items[0];
  const marker = /^ {0,3}(?:[-+*]|\d+[.)]) {1,4}(?=\S)/.exec(text)?.[0];
  if (!item || !marker) return null;
  const indented = (" ".repeat(marker.length) + text.slice(marker.length)).split("\n");
  const inner = innerLines(indented, new RegExp(`^(?: {${marker.length}}| {0,3}\t)`), true);
  return {
    ...block,
    raw: rawOf(inner.length),
    items: [{ ...item, tokens: itemBlocks(item, inner.join("\n"), split) }],
  };
}

/** The lines that belong to a container, without its prefix. Text that goes on from the line before needs none. */
function innerLines(lines: string[], prefix: RegExp, takesBlanks: boolean): string[] {
  const inner: string[] = [];
  for (const line of lines) {
    const length = prefix.exec(line)?.[0].length ?? 0;
    if (length === 0 && !(line.trim() ? inner.at(-1)?.trim() && !opensBlock.test(line) : takesBlanks)) break;
    inner.push(line.slice(length));
  }
  return inner;
}

/** An item's first paragraph stands on the line of its bullet and its checkbox. */
function itemBlocks(item: Tokens.ListItem, text: string, split: Split): MarkedToken[] {
  const blocks = split(item.task ? text.replace(/^\[.\] +/, "") : text);
  if (blocks[0]?.type === "paragraph") blocks[0] = { ...blocks[0], type: "text" };
  return item.task ? [{ type: "checkbox", raw: "", checked: item.checked === true }, ...blocks] : blocks;
}
