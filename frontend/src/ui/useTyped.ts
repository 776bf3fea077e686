import { type SyntheticEvent, useState } from "react";

type Box = HTMLInputElement | HTMLTextAreaElement;

const textBoxes = ":is(form, .field) :is(textarea, input:not([type=checkbox], [type=radio]))";

/** Watches the forms and fields in an element for text that would be lost with it. A form that keeps its own text says `data-kept`. */
export function useTyped() {
  const [boxes] = useState(() => new Map<Box, "typed" | "sent">());
  const watch = {
    onInput({ target, currentTarget }: SyntheticEvent) {
      // React also passes on the events of a dialog that this one has opened.
      const box = target as Box;
      if (currentTarget.contains(box) && box.matches(textBoxes) && !box.closest("[data-kept]")) boxes.set(box, "typed");
    },
    onSubmit({ target }: SyntheticEvent) {
      for (const box of boxes.keys()) if (box.form === target) boxes.set(box, "sent");
    },
  };
  const isUnsaved = () =>
    [...boxes].some(([box, state]) => box.isConnected && box.value.trim() && (state === "typed" || wasRefused(box)));
  return { watch, isUnsaved };
}

function wasRefused({ form }: Box): boolean {
  return Boolean(form?.querySelector("[role=alert]") ?? form?.nextElementSibling?.matches("[role=alert]"));
}
