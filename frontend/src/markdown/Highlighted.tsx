import { common, createLowlight } from "lowlight";
import { memo, type ReactNode, useState } from "react";

import { lineEnd, pieceLength } from "./lines";

const highlighter = createLowlight(common);

type Nodes = ReturnType<typeof highlighter.highlight>["children"];

function draw(nodes: Nodes): ReactNode {
  return nodes.map((node, index) => {
    if (node.type !== "element") return node.type === "text" ? node.value : null;
    return (
      <span key={index} className={[node.properties.className].flat().join(" ")}>
        {draw(node.children)}
      </span>
    );
  });
}

function lengthOf(nodes: Nodes): number {
  const own = (node: Nodes[number]) =>
    node.type === "element" ? lengthOf(node.children) : node.type === "text" ? node.value.length : 0;
  return nodes.reduce((sum, node) => sum + own(node), 0);
}

function highlight(code: string, language: string): Nodes {
  return highlighter.registered(language)
    ? highlighter.highlight(language, code).children
    : [{ type: "text", value: code }];
}

/** The nodes up to the last line end that is in no string or comment, where highlighting can start afresh. */
function wholeLines(nodes: Nodes): Nodes {
  const index = nodes.findLastIndex((node) => node.type === "text" && node.value.includes("\n"));
  const last = nodes[index];
  if (last?.type !== "text") return [];
  return [...nodes.slice(0, index), { type: "text", value: last.value.slice(0, last.value.lastIndexOf("\n") + 1) }];
}

/** Makes a function that draws code, and keeps the pieces that more code cannot change. */
function pieceDrawer(language: string): (code: string) => ReactNode {
  let pieces: ReactNode[] = [];
  let drawn = "";
  const piece = (nodes: Nodes) => (
    <span key={pieces.length} className="lines">
      {draw(nodes)}
    </span>
  );
  return (code) => {
    if (!code.startsWith(drawn)) [pieces, drawn] = [[], ""];
    for (let length = pieceLength; lineEnd(code, drawn.length + length) < code.length;) {
      const nodes = wholeLines(highlight(code.slice(drawn.length, lineEnd(code, drawn.length + length)), language));
      length = nodes.length > 0 ? pieceLength : 2 * length;
      if (nodes.length > 0) pieces.push(piece(nodes));
      drawn = code.slice(0, drawn.length + lengthOf(nodes));
    }
    return [...pieces, piece(highlight(code.slice(drawn.length), language))];
  };
}

/** Loaded on first use: the grammars are a large part of the page's code. Another language needs another key. */
export default memo(function Highlighted({ code, language }: { code: string; language: string }) {
  const [drawCode] = useState(() => pieceDrawer(language));
  return drawCode(code);
});
