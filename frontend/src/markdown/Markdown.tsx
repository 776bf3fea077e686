import "./markdown.css";

import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";
import { memo, type ReactNode, useDeferredValue, useMemo } from "react";

import { Link } from "../ui/Link";
import { blockSplitter, splitWhole } from "./blocks";
import { CodeBlock } from "./CodeBlock";

/**
 * Draws untrusted Markdown. Tokens become React elements from the fixed set below and no HTML is ever parsed, so
 * there is nothing to sanitise: raw HTML is text, and a picture is a link that loads nothing.
 */
export const Markdown = memo(function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const shown = useDeferredValue(text);
  const split = useMemo(() => (streaming ? blockSplitter() : splitWhole), [streaming]);
  const blocks = useMemo(() => split(shown), [split, shown]);
  return <div className="markdown selectable">{draw(blocks)}</div>;
});

function draw(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Piece key={index} token={token as MarkedToken} />);
}

const Piece = memo(function Piece({ token }: { token: MarkedToken }): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p dir="auto">{draw(token.tokens)}</p>;
    case "heading":
      // The screen's own title is level 1.
      return (
        <p role="heading" aria-level={token.depth + 1} dir="auto">
          {draw(token.tokens)}
        </p>
      );
    case "blockquote":
      return <blockquote>{draw(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{draw(token.items)}</ol> : <ul>{draw(token.items)}</ul>;
    case "list_item":
      return <li>{draw(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" checked={token.checked} aria-label={token.checked ? "Done" : "To do"} disabled />;
    case "table":
      return <Table table={token} />;
    case "code":
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0] ?? ""} />;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{draw(token.tokens)}</strong>;
    case "em":
      return <em>{draw(token.tokens)}</em>;
    case "del":
      return <del>{draw(token.tokens)}</del>;
    case "codespan":
      return <code className="inline-code">{token.text}</code>;
    case "link":
      return <Link address={decodeHTMLStrict(token.href)}>{draw(token.tokens)}</Link>;
    case "image":
      return <Link address={decodeHTMLStrict(token.href)}>[picture{token.text && `: ${token.text}`}]</Link>;
    case "html":
      return token.block ? <p className="raw-html">{token.text}</p> : token.text;
    case "text":
      return token.tokens ? draw(token.tokens) : decodeHTMLStrict(token.text);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
});

function Table({ table }: { table: Tokens.Table }) {
  const cells = (Cell: "th" | "td", row: Tokens.TableCell[]) =>
    row.map((cell, index) => (
      <Cell key={index} data-align={cell.align}>
        {draw(cell.tokens)}
      </Cell>
    ));
  return (
    <div className="table-frame">
      <table>
        <thead>
          <tr>{cells("th", table.header)}</tr>
        </thead>
        <tbody>
          {table.rows.map((row, index) => (
            <tr key={index}>{cells("td", row)}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
