import { lazy, Suspense } from "react";

import { CopyButton } from "../ui/CopyButton";
import { lineEnd, piecesOf } from "./lines";

const Highlighted = lazy(() => import("./Highlighted"));

/** A stored block is highlighted in one go, so the rest of a very long one stays plain. */
const longestHighlighted = 20_000;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const start = language ? code.slice(0, lineEnd(code, longestHighlighted)) : "";
  // One endless line is data rather than code.
  const coloured = start.length < 2 * longestHighlighted ? start : "";
  return (
    <figure className="code-block">
      <figcaption>
        <span className="truncate">{language || "text"}</span>
        <CopyButton text={code} label="Copy code" />
      </figcaption>
      <pre>
        {coloured && (
          <Suspense fallback={plain(coloured)}>
            <Highlighted key={language} code={coloured} language={language} />
          </Suspense>
        )}
        {plain(code.slice(coloured.length))}
      </pre>
    </figure>
  );
}

function plain(code: string) {
  return piecesOf(code).map((piece, index) => (
    <span key={index} className="lines">
      {piece}
    </span>
  ));
}
