import { useEffect, useState } from "react";

/** About as much text as the page can lex, draw and lay out between two frames. */
const perFrame = 1000;

/** Lets a streamed text out a piece a frame, so that a burst is many short tasks. A stored one comes whole. */
export function usePaced(text: string, streaming: boolean): string {
  const [limit, setLimit] = useState(streaming ? perFrame : Infinity);
  const behind = limit < text.length;
  useEffect(() => {
    if (!behind) return;
    const frame = requestAnimationFrame(() => setLimit(limit + perFrame));
    return () => cancelAnimationFrame(frame);
  }, [behind, limit]);
  return text.slice(0, limit);
}
