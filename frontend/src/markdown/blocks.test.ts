import fc from "fast-check";
import { Lexer, type MarkedToken, type Token, Tokenizer } from "marked";
import { expect, test, vi } from "vitest";

import { blockSplitter } from "./blocks";

const lexWhole = (text: string) => Lexer.lex(text, { gfm: true, breaks: true });

/** All that is drawn, except whether a list is loose: a long one decides that for each of its parts. */
function outline(tokens: Token[], inItem = false): string {
  const one = (token: MarkedToken): string => {
    switch (token.type) {
      case "space":
        return "";
      case "list":
        return `<list ${token.start}>${token.items.map((item) => `\n<li>${outline(item.tokens, true)}`).join("")}</list>`;
      case "table":
        return [token.header, ...token.rows]
          .map((row) => `\n<tr>${row.map((cell) => `<${cell.align}>${outline(cell.tokens)}`).join("")}`)
          .join("");
      case "checkbox":
        return `[${token.checked}]`;
      case "code":
        return `<code ${token.lang}>${token.text}</code>`;
      default: {
        const inner = "tokens" in token && token.tokens ? outline(token.tokens) : "text" in token ? token.text : "";
        const bare = token.type === "text" || (inItem && token.type === "paragraph");
        return bare ? inner : `<${token.type}>${inner}</${token.type}>`;
      }
    }
  };
  return (tokens as MarkedToken[]).map(one).join("");
}

const scraps = "\n,\n\n,- ,1. ,> ,# ,```,    ,| a ,|---|,===,**,`,word ,\r\n".split(",");
const jumble = fc.array(fc.constantFrom(...scraps), { maxLength: 40, size: "max" }).map((chosen) => chosen.join(""));

const words = (n: number) => `Step ${n} reads the **whole file** with \`open\`, see [it](https://host.test/${n}).`;
const lines = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n)).join("");
const inside = (prefix: string, text: string) => text.replace(/^(?=.)/gm, prefix);

const shapes: Record<string, (count: number) => string> = {
  prose: (count) => lines(count, (n) => `${words(n)}\n\n`),
  list: (count) => lines(count, (n) => `${n + 1}. ${words(n)}\n`),
  looseList: (count) => lines(count, (n) => `* [x] ${words(n)}\n\n`),
  table: (count) => `| a | b |\n|---|--:|\n${lines(count, (n) => `| ${n} | ${words(n)} |\n`)}`,
  code: (count) => `\`\`\`md\n${lines(count, (n) => `- ${words(n)}\n\n`)}\`\`\`\n`,
  oneLine: (count) => `${lines(count, (n) => `${words(n)} `)}End.\n`,
  manyLines: (count) => lines(count, (n) => `${words(n)}\n`),
  unspaced: (count) => `${lines(count * 4, (n) => `第${n}步读取**整个文件**并说明内容。`)}\n`,
  bold: (count) => `So **${lines(count, (n) => `step ${n} reads _all_ of \`it\`, `)}and ends**.\n`,
  nestedMarks: (count) => `~~Not _${lines(count, (n) => `x ${words(n)} `)}this_ ${"or x ".repeat(count * 8)}that~~.\n`,
  strayMarks: (count) => `Take *args, _all and ~5 ${lines(count, (n) => `${words(n)} `)}End.\n`,
  unspacedBold: (count) => `先**${lines(count * 4, (n) => `第${n}步读取整个文件并说明内容，`)}完**。\n`,
};
const places: Record<string, (text: string) => string> = {
  alone: (text) => text,
  quoted: (text) => text.replace(/^(?=[^])/gm, "> "),
  inAnItem: (text) => `- Before\n- All of it:\n\n${inside("  ", text)}- After\n`,
};

const longText = fc
  .array(
    fc.tuple(
      fc.constantFrom(...Object.values(shapes)),
      fc.constantFrom(...Object.values(places)),
      fc.integer({ min: 1, max: 250 }),
      fc.constantFrom("\n# Next\n", "\nBetween.\n\n", "\r\n---\r\n"),
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((parts) => parts.map(([shape, place, count, after]) => place(shape(count)) + after).join(""));

test("a streamed text splits as it would all at once", () => {
  const texts = fc.oneof(
    longText,
    jumble.map((piece) => piece.repeat(60)),
  );
  fc.assert(
    fc.property(texts, fc.integer({ min: 300, max: 3000 }), (text, step) => {
      const split = blockSplitter();
      for (let end = 0; end < text.length; end += step) split(text.slice(0, end));
      expect(outline(split(text, text))).toBe(outline(blockSplitter()(text, text)));
    }),
    { numRuns: 30 },
  );
});

test("many short blocks read as the lexer reads them whole", () => {
  fc.assert(
    fc.property(jumble, (piece) => {
      const text = `${piece}\n\nword\n\n`.repeat(80);
      expect(outline(blockSplitter()(text))).toBe(outline(lexWhole(text)));
    }),
  );
});

test("long blocks read as the lexer reads them whole", () => {
  fc.assert(
    fc.property(longText, (text) => {
      expect(outline(blockSplitter()(text))).toBe(outline(lexWhole(text)));
    }),
    { numRuns: 60 },
  );
});

const everyLongBlock = Object.entries(shapes).flatMap(([shape, make]) =>
  Object.entries(places).map(([place, put]) => ({ shape, place, text: put(make(600)) })),
);

test.each(everyLongBlock)("more of a long $shape $place is lexed without the rest", ({ text }) => {
  const split = blockSplitter();
  const lex = vi.spyOn(Lexer.prototype, "lex");
  const lengths = () => lex.mock.calls.map(([part]) => part.length);
  split(text.slice(0, -100));
  expect(Math.max(...lengths())).toBeLessThan(12_500);
  lex.mockClear();
  split(text, text);
  expect(lengths().reduce((sum, length) => sum + length, 0)).toBeLessThan(8000);
});

test("a distant definition makes a link, unless it is code", () => {
  const links = (ending: string) => {
    const text = `See arr[1].\n\n${"More words.\n\n".repeat(300)}${ending}`;
    const blocks = blockSplitter()(text, text);
    return JSON.stringify(blocks[0]).includes('"link"');
  };
  expect(links("  [1]: https://example.com")).toBe(true);
  expect(links("````\n```\n[1]: https://example.com\n````")).toBe(false);
  expect(links("~~~\ncode\n~~~\n\n[1]: https://example.com")).toBe(true);
});

test.each(["**", "__", "*", "_", "***", "~~"])("%s holds over any length", (mark) => {
  const run = `${"many x words ".repeat(2000)}end`;
  for (const text of [`A ${mark}${run}${mark} b`, `${mark}${run}${mark}\n===`, `A ${mark}${run}`])
    expect(outline(blockSplitter()(text))).toBe(outline(lexWhole(text)));
});

test("three tildes in a long paragraph are text, and so is all that follows", () => {
  const text = `A ~~~wave ${"many words ".repeat(2000)}end\n\nThe next paragraph.`;
  expect(outline(blockSplitter()(text))).toBe(outline(lexWhole(text)));
});

test("marks that never close do not each cost a token", () => {
  const text = `So ${"**a _b ~~c d ".repeat(4000)}end`;
  const [paragraph] = blockSplitter()(text);
  expect(paragraph?.type === "paragraph" && paragraph.tokens.length).toBeLessThan(text.length / 50);
  expect(outline(paragraph ? [paragraph] : [])).toBe(`<paragraph>${text}</paragraph>`);
});

test.each(["*a b* **c ", "> *a b* **c "])("a flood of %j is searched only so often", (flood) => {
  const search = vi.spyOn(Tokenizer.prototype, "emStrong");
  const blocks = blockSplitter()(`${flood.repeat(1000)}end\n\n${"Words.\n\n".repeat(3000)}Still **bold**.`);
  const searched = search.mock.calls.filter(([source]) => source.startsWith("*"));
  expect(searched.reduce((sum, [source]) => sum + source.length, 0)).toBeLessThan(10_000_000);
  expect(outline(blocks).match(/\ba\b/g)).toHaveLength(1000);
  expect(outline(blocks.slice(-1))).toContain("<strong>bold</strong>");
});
