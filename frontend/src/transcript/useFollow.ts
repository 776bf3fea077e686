import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

/** How far from the end still counts as the bottom, in pixels. */
const slack = 8;

/** Keeps a scroller at its bottom as its content grows, for as long as the reader leaves it there. */
export function useFollow(scroller: RefObject<HTMLElement | null>, followAtFirst: boolean, canFollow: boolean) {
  const following = useRef(followAtFirst);
  const [atBottom, setAtBottom] = useState(followAtFirst);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const measure = () => ({ top: element.scrollTop, end: element.scrollHeight - element.clientHeight });
    let last = measure();

    const onResize = () => {
      if (following.current) element.scrollTop = element.scrollHeight;
      last = measure();
      setAtBottom(last.end - last.top <= slack);
    };
    const onScroll = () => {
      const now = measure();
      const reached = now.end - now.top <= slack;
      // Measuring a row moves the position too. Only a move up with the size unchanged is surely the reader's.
      if (now.top < last.top && now.end === last.end) following.current = reached && following.current;
      else if (reached) following.current = canFollow;
      last = now;
      setAtBottom(reached || following.current);
    };
    const onWheel = (event: WheelEvent) => {
      if (event.deltaY < 0 && element.scrollTop > 0) following.current = false;
    };

    const observer = new ResizeObserver(onResize);
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener("scroll", onScroll, { passive: true });
    element.addEventListener("wheel", onWheel, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
      element.removeEventListener("wheel", onWheel);
    };
  }, [scroller, canFollow]);

  const follow = useCallback(() => {
    following.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller]);
  const release = useCallback(() => {
    following.current = false;
  }, []);
  return { atBottom, follow, release };
}
