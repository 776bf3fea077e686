import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

/** How far from the end still counts as the bottom, in pixels. */
const slack = 8;
const upwardKeys = ["ArrowUp", "PageUp", "Home"];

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
    const onKeyDown = (event: KeyboardEvent) => {
      if (upwardKeys.includes(event.key) && element.scrollTop > 0) following.current = false;
      if (event.key !== "Home" && event.key !== "End") return;
      // The webview would glide there, and each row that is measured on the way would cut the glide short.
      event.preventDefault();
      // The row that has the focus is about to unmount.
      element.focus();
      element.scrollTop = event.key === "Home" ? 0 : element.scrollHeight;
    };
    // Tab scrolls up to a control, and measuring the rows on the way must not take it out of sight again.
    const onFocus = ({ target }: FocusEvent) => {
      const control = target as HTMLElement;
      const above = control.getBoundingClientRect().top < element.getBoundingClientRect().top;
      if (above && control.matches(":focus-visible")) following.current = false;
    };

    const observer = new ResizeObserver(onResize);
    observer.observe(element);
    observer.observe(element.firstElementChild);
    const listening = new AbortController();
    const { signal } = listening;
    element.addEventListener("scroll", onScroll, { signal });
    element.addEventListener("wheel", onWheel, { signal, passive: true });
    element.addEventListener("keydown", onKeyDown, { signal });
    element.addEventListener("focusin", onFocus, { signal });
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [scroller, canFollow]);

  const follow = () => {
    following.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  };
  const release = useCallback(() => {
    following.current = false;
  }, []);
  return { atBottom, follow, release };
}
