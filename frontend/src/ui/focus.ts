/** Makes a Radix onCloseAutoFocus that lets place put the focus, unless the person has already put it somewhere. */
export function focusWith(place: (() => void) | undefined) {
  return (event: Event) => {
    if (!place) return;
    event.preventDefault();
    if (document.activeElement === document.body) place();
  };
}

/** What has had the focus and is still on the page, the latest last. */
const trail = new Set<HTMLElement>();

document.addEventListener("focusin", ({ target }) => {
  for (const each of trail) if (each === target || !each.isConnected) trail.delete(each);
  if (target instanceof HTMLElement) trail.add(target);
});

/** Gives the focus to the last control in an area that had it and can still take it. */
export function focusBack(area: Element = document.body) {
  for (const each of [...trail].reverse()) {
    // A tab opens when it gets the focus.
    if (each === area || !area.contains(each) || each.ariaSelected === "false") continue;
    each.focus({ preventScroll: true });
    if (document.activeElement !== each) continue;
    // Only for the keyboard: under a pointer, the page should stay where it is.
    if (each.matches(":focus-visible")) each.scrollIntoView({ block: "nearest" });
    return;
  }
}
