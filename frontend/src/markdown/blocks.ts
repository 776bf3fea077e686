import { Lexer, type Links, type MarkedToken } from "marked";

/** The last blocks can still change their meaning: "1" becomes a list item, and joins the list before the gap. */
const openBlocks = 3;
/** WebKit needs seconds to lex 100 KB in one piece, so a long text is read this much at a time. */
const stride = 2000;

function lex(text: string, links: Links): MarkedToken[] {
  const lexer = new Lexer({ gfm: true, breaks: true });
  Object.assign(lexer.tokens.links, links);
  try {
    // No extension is in use, so every token is one of marked's own.
    return lexer.lex(text) as MarkedToken[];
  } catch {
    // Thousands of nested quotes overflow the stack.
    return [{ type: "text", raw: text, text }];
  }
}

/**
 * Makes a function that splits Markdown into blocks. When a text continues the previous one, only its last blocks are
 * parsed again and the others keep their identity, so an update costs what those blocks do, however long the answer is.
 */
export function blockSplitter(links: Links = {}): (text: string) => MarkedToken[] {
  let settled: MarkedToken[] = [];
  let settledText = "";

  /** Lexes up to length more characters, and settles the blocks that no later text can change. Returns the others. */
  const advance = (text: string, length: number): MarkedToken[] => {
    const fresh = lex(text.slice(settledText.length, settledText.length + length), links);
    let count = 0;
    for (const block of fresh.slice(0, -openBlocks)) {
      // The lexer rewrites some input, such as CRLF. From there on, raw says nothing about positions.
      if (!text.startsWith(block.raw, settledText.length)) break;
      settled.push(block);
      settledText = text.slice(0, settledText.length + block.raw.length);
      count++;
    }
    return fresh.slice(count);
  };

  return (text) => {
    if (!text.startsWith(settledText)) [settled, settledText] = [[], ""];
    for (let length = stride; settledText.length + length < text.length;) {
      const before = settled.length;
      advance(text, length);
      length = settled.length > before ? stride : 2 * length;
    }
    const open = advance(text, text.length);
    return [...settled, ...open];
  };
}

/** Splits a finished text, in which a link's definition may come long after its use. */
export function splitWhole(text: string): MarkedToken[] {
  const definitions = text.length > stride ? text.split("\n").filter((line) => /^\[[^\]]+\]: \S/.test(line)) : [];
  return blockSplitter(new Lexer().lex(definitions.join("\n")).links)(text);
}
