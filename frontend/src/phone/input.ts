import type { phone } from "../api";

/** Where a pointer went down and came up on the picture, in pixels, and when. */
export interface Stroke {
  from: phone.Spot;
  to: phone.Spot;
  began: number;
  /** When it first left the spot, or null if it never did. */
  moved: number | null;
  ended: number;
}

/** How far, in pixels, a click may wander. */
export const slop = 6;
/** Android's own long-press delay. */
const holdTime = 400;

/** What a finger would have done. */
export function gestureOf(stroke: Stroke, { width, height }: { width: number; height: number }): phone.Input {
  const { began, moved, ended } = stroke;
  const fraction = ({ x, y }: phone.Spot) => ({ x: x / width, y: y / height });
  const place = { from: fraction(stroke.from), landscape: width > height };
  const held = (moved ?? ended) - began >= holdTime;
  if (moved === null) return { kind: held ? "hold" : "tap", ...place };
  return { kind: held ? "drag" : "swipe", ...place, to: fraction(stroke.to), durationMs: Math.round(ended - moved) };
}

/** A phone takes a word as quickly as a letter. */
function joinText(last: Sendable, next: Sendable): boolean {
  if (last.kind !== "text" || next.kind !== "text") return false;
  last.text = (last.text ?? "") + (next.text ?? "");
  return true;
}

type Sendable = Pick<phone.Input, "kind" | "text">;

/** Sends inputs one at a time and in order. After a failure the rest are dropped: they were meant for another screen. */
export function inputQueue<Input extends Sendable = phone.Input>(
  send: (input: Input) => Promise<void>,
  onError: (error: unknown) => void,
  join: (last: Input, next: Input) => boolean = joinText,
) {
  const waiting: Input[] = [];
  let sending = false;
  const drain = async () => {
    sending = true;
    try {
      for (let next = waiting.shift(); next; next = waiting.shift()) await send(next);
    } catch (error) {
      waiting.length = 0;
      onError(error);
    }
    sending = false;
  };
  return (input: Input) => {
    const last = waiting.at(-1);
    if (!last || !join(last, input)) waiting.push({ ...input });
    if (!sending) void drain();
  };
}
