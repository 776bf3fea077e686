import type { MarkedToken, Tokens } from "marked";

import { joinInline, openMarks } from "./emphasis";

/** The beginning of a long block, which no later text can change, and the Markdown from which to read the rest. */
interface Cut {
  head: MarkedToken;
  rest: string;
}

/** How much of a text these tokens were read from, or 0 if the lexer rewrote some of it. */
export function rawLength(text: string, tokens: { raw: string }[]): number {
  const raw = tokens.map((token) => token.raw).join("");
  return text.startsWith(raw) ? raw.length : 0;
}

/** Cutting a paragraph makes new tokens, which must keep their identity or be drawn again with every update. */
const paragraphCuts = new WeakMap<MarkedToken, Cut>();

/** Cuts a list between items, a table between rows, and a paragraph in plain text. */
export function cutBlock(block: MarkedToken, source: string): Cut | null {
  switch (block.type) {
    case "list": {
      const items = block.items.slice(0, -1);
      const length = rawLength(source, items);
      return length > 0 ? { head: { ...block, items }, rest: source.slice(length) } : null;
    }
    case "table": {
      const rows = block.rows.slice(0, -1);
      const lines = source.split("\n");
      // The header and its rule go before the remaining rows, to make them a table.
      lines.splice(2, rows.length);
      return rows.length > 0 ? { head: { ...block, rows }, rest: lines.join("\n") } : null;
    }
    case "paragraph": {
      const cut = paragraphCuts.get(block) ?? cutParagraph(block, source);
      if (cut) paragraphCuts.set(block, cut);
      return cut;
    }
    default:
      return null;
  }
}

/** A space or a letter of an unspaced script, before something that starts no other kind of block. */
const plainPlace = /\s(?=\p{L}|\d+[^\d.)])|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}](?=\p{L})/gu;

/** The cut is some way from the end, where a link or a code span may have opened and not closed yet. */
function cutParagraph(block: Tokens.Paragraph, source: string): Cut | null {
  if (rawLength(block.text, block.tokens) === 0) return null;
  const from = block.text.length - 1000;
  const ending = source.slice(block.raw.trimEnd().length);
  let start = 0;
  for (const [index, token] of block.tokens.entries()) {
    const end = start + token.raw.length;
    plainPlace.lastIndex = Math.max(start, from);
    const place = token.type === "text" && end > from && plainPlace.test(block.text) ? plainPlace.lastIndex : Infinity;
    if (place < end && place < from + 500) {
      const text = token.raw.slice(0, place - start);
      const first = [...block.tokens.slice(0, index), { type: "text", raw: text, text }];
      const { head, reopening } = openMarks(first, block.text);
      return { head: { ...block, ...head }, rest: reopening + block.text.slice(place).trimEnd() + ending };
    }
    start = end;
  }
  return null;
}

const bulletOf = (list: Tokens.List) => /[-+*.)]/.exec(list.raw)?.[0];

/** Joins two parts of a block, if that is what they are. */
export function joinBlocks(head: MarkedToken, rest: MarkedToken): MarkedToken | null {
  if (head.type === "list" && rest.type === "list" && bulletOf(head) === bulletOf(rest))
    return { ...head, items: head.items.concat(rest.items) };
  if (head.type === "table" && rest.type === "table") return { ...head, rows: head.rows.concat(rest.rows) };
  // A line of dashes makes a heading of all the paragraph above it.
  if (head.type === "paragraph" && (rest.type === "paragraph" || rest.type === "heading"))
    return { ...rest, raw: head.raw, ...joinInline(head, rest) };
  return null;
}
