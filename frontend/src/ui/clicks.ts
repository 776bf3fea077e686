import type { KeyboardEvent } from "react";

const controls = "button, a, label, summary, input, [role=option], [role^=menuitem]";

/** Keeps the second half of a double click from a control that the first half put under the pointer, such as the next row's. */
export function refuseStrayClicks() {
  let pressed: Element | null = null;
  const controlOf = ({ target }: Event) => (target instanceof Element ? target.closest(controls) : null);
  window.addEventListener("mousedown", (event) => (pressed = event.detail > 1 ? pressed : controlOf(event)), true);
  window.addEventListener(
    "click",
    (event) => {
      const control = controlOf(event);
      // A label passes its click on to the control inside it.
      if (event.detail <= 1 || !control || pressed?.contains(control)) return;
      event.preventDefault();
      event.stopPropagation();
    },
    true,
  );
}

/** An Enter that is held down would press its button, or send its form, many times a second. */
export function ignoreHeldKey(event: KeyboardEvent) {
  if (event.key === "Enter" && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
}
