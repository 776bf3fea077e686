import { useEffect, useState } from "react";

const perFrame = 24;
const waiting = new Set<() => void>();
let serving = false;
let arrived = 0;

function serveAfterFrame() {
  serving = waiting.size > 0;
  if (!serving) return;
  requestAnimationFrame(() =>
    setTimeout(() => {
      // A frame that has brought many has been costly already, and the next may well replace them.
      const room = arrived > perFrame ? 1 : perFrame;
      arrived = 0;
      for (const go of [...waiting].slice(0, room)) {
        waiting.delete(go);
        go();
      }
      serveAfterFrame();
    }),
  );
}

/** Becomes true for a few components in each frame, so that costly drawing makes no pause when a whole screen is new. */
export function useTurn(wanted = true): boolean {
  const [come, setCome] = useState(false);
  useEffect(() => {
    if (!wanted) return;
    const go = () => setCome(true);
    waiting.add(go);
    arrived++;
    if (!serving) serveAfterFrame();
    return () => void waiting.delete(go);
  }, [wanted]);
  return come;
}
