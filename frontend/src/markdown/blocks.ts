import { Lexer, type MarkedToken } from "marked";

/** The last blocks can still change their meaning: "1" becomes a list item, and joins the list before the gap. */
const openBlocks = 3;

function lex(text: string): MarkedToken[] {
  try {
    // No extension is in use, so every token is one of marked's own.
    return new Lexer({ gfm: true, breaks: true }).lex(text) as MarkedToken[];
  } catch {
    // Thousands of nested quotes overflow the stack.
    return [{ type: "text", raw: text, text }];
  }
}

/**
 * Makes a function that splits Markdown into blocks. When a text continues the previous one, only its last blocks are
 * parsed again and the others keep their identity, so a streamed answer costs the same at 100 KB as at 1 KB.
 */
export function blockSplitter(): (text: string) => MarkedToken[] {
  let settled: MarkedToken[] = [];
  let settledText = "";

  return (text) => {
    if (!text.startsWith(settledText)) [settled, settledText] = [[], ""];
    const fresh = lex(text.slice(settledText.length));
    const blocks = [...settled, ...fresh];
    for (const block of fresh.slice(0, -openBlocks)) {
      // The lexer rewrites some input, such as CRLF. From there on, raw says nothing about positions.
      if (!text.startsWith(block.raw, settledText.length)) break;
      settled.push(block);
      settledText += block.raw;
    }
    return blocks;
  };
}
