import { lazy, Suspense } from "react";

import { CopyButton } from "../ui/CopyButton";

const Highlighted = lazy(() => import("./Highlighted"));

/** A block is highlighted whole each time it grows, so a very long one stays plain. */
const longestHighlighted = 20_000;

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const highlight = language !== "" && code.length <= longestHighlighted;
  return (
    <figure className="code-block">
      <figcaption>
        <span className="truncate">{language || "text"}</span>
        <CopyButton text={code} label="Copy code" />
      </figcaption>
      <pre>
        <Suspense fallback={code}>{highlight ? <Highlighted code={code} language={language} /> : code}</Suspense>
      </pre>
    </figure>
  );
}
