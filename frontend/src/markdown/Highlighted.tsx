import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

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

/** Loaded on first use: the grammars are a large part of the page's code. */
export default function Highlighted({ code, language }: { code: string; language: string }) {
  return highlighter.registered(language) ? draw(highlighter.highlight(language, code).children) : code;
}
