import { Lexer, type MarkedToken, Tokenizer } from "marked";

import { restoreTabs } from "./tabs";

class MendedTokenizer extends Tokenizer {
  override list(source: string) {
    const list = super.list(source);
    if (list) restoreTabs(list);
    return list;
  }

  // These two patterns are very slow to fail in WebKit, so they are tried only where they could match.
  override lheading(source: string) {
    const gap = source.indexOf("\n\n");
    return /\n {0,3}[-=]+[ \t]*(?:\n|$)/.test(gap < 0 ? source : source.slice(0, gap))
      ? super.lheading(source)
      : undefined;
  }

  override blockquote(source: string) {
    return source.slice(0, 4).includes(">") ? super.blockquote(source) : undefined;
  }
}

/** Lexes a text in one piece. definitions are the link definitions that stand elsewhere. */
export function lexWhole(text: string, definitions: string): MarkedToken[] {
  const lexer = new Lexer({ gfm: true, breaks: true, tokenizer: new MendedTokenizer() });
  try {
    if (definitions) Object.assign(lexer.tokens.links, new Lexer().lex(definitions).links);
    // No extension is in use, so every token is one of marked's own.
    return lexer.lex(text) as MarkedToken[];
  } catch {
    // Thousands of nested quotes overflow the stack.
    return [{ type: "text", raw: text, text }];
  }
}
