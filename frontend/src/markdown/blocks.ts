import type { MarkedToken } from "marked";

import { readContainer } from "./containers";
import { cutBlock, joinBlocks, rawLength } from "./cuts";
import { lexWhole } from "./lex";

/** WebKit needs seconds to lex 100 KB in one piece, so a text is read about this much at a time. */
const stride = 1000;
/** A block up to this long is lexed whole. A longer one is read in parts, which are then joined. */
const longBlock = 6000;
/** A line this long has shown what kind of block it starts. */
const longLine = 500;
const deepest = 8;

type Lex = (text: string) => MarkedToken[];

/**
 * Makes a function that splits Markdown into blocks. The result depends on the text alone, but what was lexed for the
 * previous text is used again and keeps its identity. So an update costs what its end does, however long the answer is.
 * A link's definition may come long after its use, so whole is the finished text, once there is one.
 */
export function blockSplitter(): (text: string, whole?: string) => MarkedToken[] {
  let known = new Map<string, MarkedToken[]>();
  return (written, whole = "") => {
    const text = written.replace(/\r\n?/g, "\n");
    const definitions = whole.length > stride ? definitionsIn(whole) : "";
    const previous = known;
    known = new Map();
    const lex: Lex = (part) => {
      const needed = part.includes("]") ? definitions : "";
      const key = `${needed}\r${part}`;
      const tokens = previous.get(key) ?? lexWhole(part, needed);
      known.set(key, tokens);
      return tokens;
    };
    return split(text, lex, 0);
  };
}

/** The lines that define a link, except those in a code fence. */
function definitionsIn(text: string): string {
  const found: string[] = [];
  let fence = "";
  for (const [line, mark] of text.matchAll(/^ {0,3}(?:(`{3,}(?!.*`)|~{3,}).*|\[[^\]\n]+\]: \S.*)/gm)) {
    if (!fence && mark) fence = mark;
    else if (!fence) found.push(line.trimStart());
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = "";
  }
  return found.join("\n");
}

function split(text: string, lex: Lex, depth: number): MarkedToken[] {
  const blocks: MarkedToken[] = [];
  // carried was read but is not settled. continues says that it is the rest of the last block.
  let [at, carried, continues] = [0, "", false];
  const settle = (tokens: MarkedToken[]) => {
    const [last, next] = [blocks.at(-1), tokens[0]];
    const joined = continues && last && next && joinBlocks(last, next);
    if (joined) blocks[blocks.length - 1] = joined;
    blocks.push(...tokens.slice(joined ? 1 : 0));
    continues = false;
  };

  for (;;) {
    // What cannot be cut is read in doubling windows, so that it is lexed only a few times.
    const end = windowEnd(text, at + (carried.length > 2 * longBlock ? carried.length : stride));
    if (end === text.length) break;
    const window = carried + text.slice(at, end);
    const tokens = lex(window);
    [at, carried] = [end, window];

    // Only the last block can still grow or change its kind.
    const closed = tokens.slice(
      0,
      Math.max(
        0,
        tokens.findLastIndex(({ type }) => type !== "space"),
      ),
    );
    const length = rawLength(window, closed);
    if (length > 0) {
      settle(closed);
      carried = window.slice(length);
      continue;
    }
    const [block] = tokens;
    if (!block || closed.length > 0 || (window.length < longBlock && !(continues && isCuttable(block)))) continue;
    const cut = cutBlock(block, window);
    const rest = cut || depth > deepest ? "" : window + text.slice(at);
    const container = rest && readContainer(block, rest, (inner) => split(inner, lex, depth + 1));
    if (cut) {
      settle([cut.head]);
      [carried, continues] = [cut.rest, true];
    } else if (container) {
      settle([container]);
      [text, at, carried, continues] = [rest, container.raw.length, "", container.type === "list"];
    }
  }
  settle(lex(carried + text.slice(at)));
  return blocks;
}

/** A list with one item so far is left to grow: the item may well be of an ordinary size. */
function isCuttable(block: MarkedToken): boolean {
  return block.type !== "list" || block.items.length > 1;
}

/** Ends a window at a line's end, since half a line can read as something else than the whole. */
function windowEnd(text: string, limit: number): number {
  if (limit >= text.length) return text.length;
  const line = text.slice(limit - longLine, limit).lastIndexOf("\n");
  return line < 0 ? limit : limit - longLine + line + 1;
}
