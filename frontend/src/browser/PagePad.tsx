import type { KeyboardEvent, MouseEvent, WheelEvent } from "react";

import type { browser } from "../api";
import { TypingPad } from "../phone/TypingPad";
import { isComposing } from "../ui/keys";
import { chordOf } from "./input";

function pointOf({ clientX, clientY, currentTarget }: MouseEvent) {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return { x: (clientX - left) / width, y: (clientY - top) / height };
}

/** Lies over the picture, and passes clicks, the wheel and keys on to the page. */
export function PagePad({ send }: { send: (input: browser.Input) => void }) {
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const chord = chordOf(event);
    if (isComposing(event.nativeEvent) || (!chord && event.key !== "Escape")) return;
    event.preventDefault(); // Escape would otherwise stop the run.
    if (chord) send({ kind: "key", text: chord });
    else event.currentTarget.closest("aside")?.querySelector<HTMLElement>("header > button:last-child")?.focus();
  };
  const onWheel = (event: WheelEvent) => {
    const { width, height } = event.currentTarget.getBoundingClientRect();
    send({ kind: "scroll", ...pointOf(event), right: event.deltaX / width, down: event.deltaY / height });
  };
  return (
    <TypingPad
      aria-label="The page. What you type here goes to it, and Escape leaves."
      onClick={(event) => send({ kind: "click", ...pointOf(event), clicks: event.detail })}
      onWheel={onWheel}
      onKeyDown={onKeyDown}
      onText={(text) => send({ kind: "text", text })}
    />
  );
}
