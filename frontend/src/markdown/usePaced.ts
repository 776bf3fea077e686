import { useEffect, useState } from "react";

/** About as much text as the page can lex, draw, lay out and paint between two frames. */
const perFrame = 1000;
/** More of a text that is out of sight, since the reader is waiting for its end. */
const perUnseenFrame = 4000;

export type Pace = "streamed" | "unseen" | "whole";

/** Lets a text out a piece a frame, so that a long one is many short tasks. It keeps the pace that it began with. */
export function usePaced(text: string, pace: Pace): string {
  const [step] = useState(pace === "unseen" ? perUnseenFrame : perFrame);
  // The first piece shares its task with the rest of the screen.
  const [limit, setLimit] = useState(pace === "whole" ? Infinity : perFrame);
  const behind = limit < text.length;
  useEffect(() => {
    if (!behind) return;
    const frame = requestAnimationFrame(() => setLimit(limit + step));
    return () => cancelAnimationFrame(frame);
  }, [behind, limit, step]);
  return text.slice(0, limit);
}
