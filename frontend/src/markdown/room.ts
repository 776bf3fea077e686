import { createContext, type RefObject, use, useEffect, useLayoutEffect, useState } from "react";
import { flushSync } from "react-dom";

/** What scrolls the texts, and the height that each long one had when it last left the page. */
export interface Scroller {
  element: RefObject<HTMLElement | null>;
  heights: Map<string, number>;
}

export const ScrollerContext = createContext<Scroller | null>(null);

/** A stored text up to this long is drawn in one task. */
const longestWhole = 10_000;
const charactersPerPixel = 4;

/**
 * A long stored text is drawn out of sight, since a reader at its end would see all of it rush past. This gives the
 * height of the room to keep for it meanwhile, or 0.
 */
export function useFirstRoom(text: string, streaming: boolean): number {
  const scroller = use(ScrollerContext);
  const [height] = useState(() => {
    if (!scroller || streaming || text.length <= longestWhole) return 0;
    return scroller.heights.get(text) ?? Math.max(innerHeight, text.length / charactersPerPixel);
  });
  return height;
}

/** Says when a text that is drawn can take the place of its room, which is the element after it. */
export function useRevealed(box: RefObject<HTMLElement | null>, text: string, drawn: boolean, atOnce: boolean) {
  const scroller = use(ScrollerContext);
  const [revealed, setRevealed] = useState(atOnce);

  useEffect(() => {
    if (revealed || !drawn) return;
    const frame = requestAnimationFrame(() => {
      const [element, around] = [box.current, scroller?.element.current];
      if (element && around) keepPlace(around, element);
      flushSync(() => setRevealed(true));
    });
    return () => cancelAnimationFrame(frame);
  }, [box, scroller, drawn, revealed]);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element || !revealed || !drawn || text.length <= longestWhole) return;
    return () => void scroller?.heights.set(text, element.offsetHeight);
  }, [box, scroller, text, drawn, revealed]);

  return revealed;
}

/** Holds the end of a text where its room ends, if the reader is nearer to that than to its beginning. */
function keepPlace(scroller: HTMLElement, text: HTMLElement) {
  const [view, room] = [scroller.getBoundingClientRect(), text.nextElementSibling?.getBoundingClientRect()];
  if (!room || room.top >= view.top || room.bottom - view.bottom >= view.top - room.top) return;
  // The virtual list's observer is older, so it has moved the rows, and perhaps the position, before this one is called.
  const observer = new ResizeObserver(() => {
    observer.disconnect();
    if (!text.isConnected) return;
    scroller.scrollTop += text.getBoundingClientRect().bottom - room.bottom;
    // The list would hear of it only in the next frame, and draw the wrong rows in this one.
    scroller.dispatchEvent(new Event("scroll"));
  });
  observer.observe(text);
}
