import type { Token, Tokens } from "marked";

// Emphasis that is open where a paragraph is cut may close in any later part. So the next part is lexed with the open
// marks before it, each followed by a stand-in for the text that it covers so far. Joining the parts puts that text in.

const standIn = "x ";

/** The tokens of a paragraph so far. open finds the marks that nothing has closed yet, counting from the end. */
interface Inline {
  tokens: Token[];
  open?: number[];
}

const plain = (text: string): Tokens.Text[] => (text ? [{ type: "text", raw: text, text }] : []);
const inWord = (character: string) => /[^\s\p{P}\p{S}]/u.test(character);

/** A run of marks opens before anything but a space. After a word it needs a word, and `_` cannot open there at all. */
function opens(mark: string, before: string, after: string): boolean {
  // Three tildes are no mark, and before the rest they would begin a code block.
  if (mark.length > 3 || mark === "~~~") return false;
  return /\S/.test(after) && (!inWord(before) || (inWord(after) && !mark.startsWith("_")));
}

/** Where the latest open mark of each kind is among the first tokens of a text, in order. */
function latestMarks(first: Token[], text: string): Map<string, number> {
  const latest = new Map<string, number>();
  let start = 0;
  for (const token of first) {
    for (const { 0: mark, index } of token.type === "text" ? token.raw.matchAll(/\*+|_+|~+/g) : []) {
      if (!opens(mark, text.charAt(start + index - 1), text.charAt(start + index + mark.length))) continue;
      latest.delete(mark);
      latest.set(mark, start + index);
    }
    start += token.raw.length;
  }
  return latest;
}

/** Sets those marks apart, and no others: every update copies all of a paragraph's tokens. reopening goes before the rest. */
export function openMarks(first: Token[], text: string): { head: Inline; reopening: string } {
  const latest = latestMarks(first, text);
  const tokens: Token[] = [];
  const open: number[] = [];
  let start = 0;
  for (const token of first) {
    const end = start + token.raw.length;
    let taken = start;
    for (const [mark, at] of latest) {
      if (at < start || at >= end) continue;
      open.push(tokens.push(...plain(text.slice(taken, at)), ...plain(mark)) - 1);
      taken = at + mark.length;
    }
    tokens.push(...(taken === start ? [token] : plain(text.slice(taken, end))));
    start = end;
  }
  return {
    head: { tokens, open: open.map((index) => index - tokens.length) },
    reopening: [...latest.keys()].map((mark) => mark + standIn).join(""),
  };
}

/** Joins what openMarks made to the rest, whose own open marks stay open. */
export function joinInline({ tokens, open = [] }: Inline, rest: Inline): Inline {
  if (open.length === 0) return { tokens: tokens.concat(rest.tokens), open: rest.open };
  const covered = open.map((mark, n) => tokens.slice(tokens.length + mark + 1, open[n + 1]));
  // The stand-ins come before any text that looks like one.
  const fill = (token: Token): Token[] => {
    if (covered.length === 0) return [token];
    if ("tokens" in token && token.tokens) return [{ ...token, tokens: join(token.tokens.map(fill)) }];
    const at = token.type === "text" ? token.raw.indexOf(standIn) : -1;
    if (at < 0) return [token];
    const [before, after] = [token.raw.slice(0, at), token.raw.slice(at + standIn.length)];
    return join([plain(before), covered.shift() ?? [], ...plain(after).map(fill)]);
  };
  const filled = rest.tokens.map(fill);
  return {
    tokens: join([tokens.slice(0, open[0]), ...filled]),
    open: rest.open?.map((mark) => -filled.slice(mark).reduce((sum, { length }) => sum + length, 0)),
  };
}

/** As flat does, but many times quicker for long parts. */
function join(parts: Token[][]): Token[] {
  return ([] as Token[]).concat(...parts);
}
