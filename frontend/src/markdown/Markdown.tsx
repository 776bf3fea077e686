import "./markdown.css";

import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token, Tokens } from "marked";
import { memo, type ReactNode, useMemo, useRef, useState } from "react";

import { PathLink, PathsContext } from "../files/PathLink";
import { pathInCode, pathInLink, splitAtPaths } from "../files/paths";
import { openSession, sessionAt } from "../navigation/navigation";
import { Anchor, Link, webAddress } from "../ui/Link";
import { Loading } from "../ui/States";
import { blockSplitter } from "./blocks";
import { CodeBlock } from "./CodeBlock";
import { useFirstRoom, useRevealed } from "./room";
import { inRuns } from "./runs";
import { usePaced } from "./usePaced";

/**
 * Draws untrusted Markdown. Tokens become React elements from the fixed set below and no HTML is ever parsed, so
 * there is nothing to sanitise: raw HTML is text, and a picture loads nothing but a file of the session's folder.
 */
export const Markdown = memo(function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const box = useRef<HTMLDivElement>(null);
  const room = useFirstRoom(text, streaming);
  const shown = usePaced(text, streaming ? "streamed" : room > 0 ? "unseen" : "whole");
  const revealed = useRevealed(box, text, !streaming && shown.length === text.length, room === 0);
  const whole = streaming ? "" : text;
  const [split] = useState(blockSplitter);
  const blocks = useMemo(() => split(shown, whole), [split, shown, whole]);
  return (
    <>
      <div ref={box} className="markdown selectable" aria-busy={!revealed}>
        {inRuns(blocks, draw)}
      </div>
      {!revealed && (
        <div className="markdown-room" style={{ height: room }}>
          <Loading />
        </div>
      )}
    </>
  );
});

function draw(tokens: Token[]): ReactNode {
  return tokens.map((token, index) => <Piece key={index} token={token as MarkedToken} />);
}

/** A paragraph is laid out whole whenever it grows, so one of many pages is several blocks, cut at a line's end if it has one. */
function drawText(tokens: Token[]): ReactNode {
  const ends = (run: Token[]) =>
    run.length >= 200 && (run.at(-1)?.type === "br" || (run.length >= 300 && /\s$/.test(run.at(-1)?.raw ?? "")));
  return tokens.length > 300 ? inRuns(tokens, drawLines, ends) : draw(tokens);
}

function drawLines(tokens: Token[]): ReactNode {
  return <span className="lines">{draw(tokens)}</span>;
}

const Piece = memo(function Piece({ token }: { token: MarkedToken }): ReactNode {
  switch (token.type) {
    case "paragraph":
      return <p dir="auto">{drawText(token.tokens)}</p>;
    case "heading":
      // The screen's own title is level 1.
      return (
        <p role="heading" aria-level={token.depth + 1} dir="auto">
          {draw(token.tokens)}
        </p>
      );
    case "blockquote":
      return <blockquote>{inRuns(token.tokens, draw)}</blockquote>;
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{inRuns(token.items, draw)}</ol>
      ) : (
        <ul>{inRuns(token.items, draw)}</ul>
      );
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
      return (
        <PathLink written={pathInCode(token.text)}>
          <code className="inline-code">{token.text}</code>
        </PathLink>
      );
    case "link":
      return (
        <Target address={token.href}>
          {/* No link lies within another. */}
          {token.tokens.some(({ type }) => type === "image") ? (
            draw(token.tokens)
          ) : (
            <PathsContext value={null}>{draw(token.tokens)}</PathsContext>
          )}
        </Target>
      );
    case "image":
      return (
        <Target address={token.href} picture={token.text}>
          [picture{token.text && `: ${token.text}`}]
        </Target>
      );
    case "html":
      return token.block ? <p className="raw-html">{token.text}</p> : token.text;
    case "text":
      return token.tokens ? draw(token.tokens) : drawProse(decodeHTMLStrict(token.text));
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
  }
});

function Target({ address, picture, children }: { address: string; picture?: string; children: ReactNode }) {
  const decoded = decodeHTMLStrict(address);
  const session = sessionAt(decoded);
  if (session) {
    return (
      <Anchor title={`Session ${session}`} onOpen={() => openSession(session)}>
        {children}
      </Anchor>
    );
  }
  if (webAddress(decoded)) return <Link address={decoded}>{children}</Link>;
  return (
    <PathLink written={pathInLink(decoded)} picture={picture}>
      {children}
    </PathLink>
  );
}

function drawProse(text: string): ReactNode {
  return splitAtPaths(text).map((piece, index) =>
    index % 3 < 2 ? (
      piece
    ) : (
      <PathLink key={index} written={pathInCode(piece)}>
        {piece}
      </PathLink>
    ),
  );
}

function drawCells(Cell: "th" | "td", row: Tokens.TableCell[]): ReactNode {
  return row.map((cell, index) => (
    <Cell key={index} data-align={cell.align}>
      {draw(cell.tokens)}
    </Cell>
  ));
}

function drawRows(rows: Tokens.TableCell[][]): ReactNode {
  return (
    <tbody>
      {rows.map((row, index) => (
        <Row key={index} cells={row} />
      ))}
    </tbody>
  );
}

const Row = memo(function Row({ cells }: { cells: Tokens.TableCell[] }) {
  return <tr>{drawCells("td", cells)}</tr>;
});

function Table({ table }: { table: Tokens.Table }) {
  return (
    <div className="table-frame">
      <table>
        <thead>
          <tr>{drawCells("th", table.header)}</tr>
        </thead>
        {inRuns(table.rows, drawRows)}
      </table>
    </div>
  );
}
