import { Lexer, type MarkedToken, type Token, Tokenizer, type TokensList } from "marked";

import { restoreTabs } from "./tabs";

/** How many times over a text may be searched for the ends of its emphasis. Ordinary text needs a few. */
const mostSearches = 40;
const opening = /^(?:\*+[^\s*]|_+[^\s_]|~+[^\s~])/;

class MendedTokenizer extends Tokenizer {
  private searchesLeft: number;

  constructor(length: number) {
    super();
    this.searchesLeft = mostSearches * Math.max(length, 1000);
  }

  override emStrong(source: string, masked: string, before = "") {
    return this.search(source, before, () => super.emStrong(source, masked, before));
  }

  override del(source: string, masked: string, before = "") {
    return this.search(source, before, () => super.del(source, masked, before));
  }

  /** Thousands of marks that nest or never close would take minutes, so past a limit they stay as they were written. */
  private search<T extends { raw: string }>(source: string, before: string, find: () => T | undefined) {
    const inName = source.startsWith("_") && /[\p{L}\p{N}]/u.test(before);
    if (inName || !opening.test(source) || this.searchesLeft < 0) return undefined;
    // Charged in full first, since what is inside is read before find returns.
    this.searchesLeft -= source.length;
    const found = find();
    this.searchesLeft += found ? source.length - found.raw.length : 0;
    return found;
  }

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

/** What is nested deeper stays as it was written. Hundreds of levels would overflow the stack, here or when they are drawn. */
const deepest = 32;

class ShallowLexer extends Lexer {
  private depth = 0;

  override blockTokens(source: string, tokens?: TokensList, clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): Token[];
  override blockTokens(source: string, tokens: Token[] = [], clipped = false) {
    return this.deeper(source, tokens, () => super.blockTokens(source, tokens, clipped));
  }

  override inlineTokens(source: string, tokens: Token[] = []) {
    return this.deeper(source, tokens, () => super.inlineTokens(source, tokens));
  }

  private deeper(source: string, tokens: Token[], lex: () => Token[]): Token[] {
    this.depth++;
    // With tokens of its own, since a loose list makes a paragraph of it.
    if (this.depth > deepest) tokens.push({ ...asWritten(source), tokens: [asWritten(source)] });
    else lex();
    this.depth--;
    return tokens;
  }
}

const asWritten = (text: string) => ({ type: "text" as const, raw: text, text });

/** Lexes a text in one piece. definitions are the link definitions that stand elsewhere. */
export function lexWhole(text: string, definitions: string): MarkedToken[] {
  const lexer = new ShallowLexer({ gfm: true, breaks: true, tokenizer: new MendedTokenizer(text.length) });
  try {
    if (definitions) Object.assign(lexer.tokens.links, new Lexer().lex(definitions).links);
    // No extension is in use, so every token is one of marked's own.
    return lexer.lex(text) as MarkedToken[];
  } catch {
    // A fault in the lexer must not take the answer off the screen.
    return [asWritten(text)];
  }
}
