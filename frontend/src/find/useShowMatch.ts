import { type RefObject, useEffect } from "react";
import type { VirtualizerHandle } from "virtua";

import { type Match, patternOf } from "./matches";
import { rangesIn, scrollToRange } from "./ranges";

/** The transcript, as Find moves it. */
export interface FindView {
  scroller: RefObject<HTMLElement | null>;
  list: RefObject<VirtualizerHandle | null>;
  /** Unfolds these, in place of those that it unfolded before. */
  reveal: (folds: string[]) => void;
  /** Stops following the end. */
  release: () => void;
}

/** Rows are measured and long answers drawn over several frames, so a match is held in sight until this many are still. */
const stillFrames = 20;
const mostFrames = 240;
/** More marks than this would slow every frame. */
const mostMarked = 1000;

/** Marks the matches that are drawn, and unfolds and scrolls to the current one. */
export function useShowMatch({ scroller, list, reveal, release }: FindView, query: string, match: Match | undefined) {
  const { row = 0, rowKey = "", key = "" } = match?.passage ?? {};
  const nth = match?.nth ?? 0;
  useEffect(() => {
    const transcript = scroller.current;
    if (!transcript || !key) return;
    const pattern = patternOf(query);
    const drawn = (sought: string) => transcript.querySelector(`[data-key="${sought}"]`);
    let own: Range[] = [];
    let changed = true;
    let [frame, frames, still] = [0, 0, 0];

    const draw = () => {
      frame = 0;
      const holder = drawn(key);
      if (changed) own = holder ? rangesIn(holder, pattern) : [];
      const current = own[nth] ?? own.at(-1);
      if (changed) {
        const all = [...transcript.querySelectorAll(".transcript-row")].flatMap((each) => rangesIn(each, pattern));
        mark("match", all.slice(0, mostMarked));
        mark("current-match", current ? [current] : []);
      }
      changed = false;
      if (still >= stillFrames || ++frames > mostFrames) return;

      release();
      if (!drawn(rowKey)) list.current?.scrollToIndex(row, { align: "center" });
      // A long diff is drawn in parts.
      if (!own[nth]) holder?.querySelector<HTMLElement>(".diff > button")?.click();
      const waiting = !holder || holder.querySelector(".markdown[aria-busy=true]");
      const range = current ?? (holder && startOf(holder));
      still = waiting || (range && scrollToRange(range, transcript)) ? 0 : still + 1;
      frame = requestAnimationFrame(draw);
    };
    const observer = new MutationObserver(() => {
      changed = true;
      frame ||= requestAnimationFrame(draw);
    });
    observer.observe(transcript, { subtree: true, childList: true, characterData: true });
    // The reader's own move wins.
    const listening = new AbortController();
    for (const type of ["wheel", "pointerdown", "keydown"])
      transcript.parentElement?.addEventListener(
        type,
        ({ target }) => {
          if (target instanceof Element && !target.closest(".find-bar")) still = stillFrames;
        },
        { signal: listening.signal, passive: true },
      );

    reveal([rowKey, key]);
    frame = requestAnimationFrame(draw);
    return () => {
      cancelAnimationFrame(frame);
      observer.disconnect();
      listening.abort();
      mark("match", []);
      mark("current-match", []);
    };
  }, [scroller, list, reveal, release, query, row, rowKey, key, nth]);
}

/** Stands in for a match that is in a message's source alone. */
function startOf(element: Element): Range | undefined {
  return rangesIn(element, /^\s*\S/g)[0];
}

function mark(name: string, ranges: Range[]) {
  // An older webview only scrolls to the match.
  if (typeof Highlight === "undefined") return;
  if (ranges.length > 0) CSS.highlights.set(name, new Highlight(...ranges));
  else CSS.highlights.delete(name);
}
