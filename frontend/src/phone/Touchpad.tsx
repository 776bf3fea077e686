import { type KeyboardEvent, type PointerEvent, useRef } from "react";

import type { phone } from "../api";
import { isComposing } from "../ui/keys";
import { gestureOf, slop, type Stroke } from "./input";
import { TypingPad } from "./TypingPad";

const keys = new Map(
  Object.entries({
    Enter: "ENTER",
    Backspace: "DEL",
    Delete: "FORWARD_DEL",
    ArrowUp: "DPAD_UP",
    ArrowDown: "DPAD_DOWN",
    ArrowLeft: "DPAD_LEFT",
    ArrowRight: "DPAD_RIGHT",
    Home: "MOVE_HOME",
    End: "MOVE_END",
    PageUp: "PAGE_UP",
    PageDown: "PAGE_DOWN",
  }),
);

function spotOf({ clientX, clientY, currentTarget }: PointerEvent): phone.Spot {
  const { left, top } = currentTarget.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** Lies over the picture, and passes strokes and keys on to the phone. */
export function Touchpad({ send }: { send: (input: phone.Input) => void }) {
  const stroke = useRef<Stroke | null>(null);

  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const from = spotOf(event);
    stroke.current = { from, to: from, began: event.timeStamp, moved: null, ended: event.timeStamp };
  };
  const follow = (event: PointerEvent) => {
    if (!stroke.current) return;
    const { from, moved } = stroke.current;
    const to = spotOf(event);
    const away = Math.hypot(to.x - from.x, to.y - from.y) > slop;
    stroke.current = { ...stroke.current, to, ended: event.timeStamp, moved: moved ?? (away ? event.timeStamp : null) };
  };
  const onPointerUp = (event: PointerEvent) => {
    follow(event);
    if (stroke.current) send(gestureOf(stroke.current, event.currentTarget.getBoundingClientRect()));
    stroke.current = null;
  };

  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const key = keys.get(event.key);
    if (isComposing(event.nativeEvent) || (!key && event.key !== "Escape")) return;
    event.preventDefault(); // Escape would otherwise stop the run.
    if (key) send({ kind: "key", text: key });
    else event.currentTarget.blur();
  };

  return (
    <TypingPad
      aria-label="The phone’s screen. What you type here goes to the phone."
      onPointerDown={onPointerDown}
      onPointerMove={follow}
      onPointerUp={onPointerUp}
      onPointerCancel={() => (stroke.current = null)}
      onKeyDown={onKeyDown}
      onText={(text) => send({ kind: "text", text })}
    />
  );
}
