import type { browser } from "../api";

type Keystroke = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">;

const named = /^(Enter|Tab|Backspace|Delete|Home|End|Page(Up|Down)|Arrow(Up|Down|Left|Right))$/;

/** The key to press in the page, or "" for one that is typed as text or belongs to the window, such as paste. */
export function chordOf({ key, ctrlKey, metaKey, shiftKey, altKey }: Keystroke): string {
  const editing = (ctrlKey || metaKey) && !altKey && /^[azy]$/i.test(key);
  if (!named.test(key) && !editing) return "";
  return [ctrlKey && "Control", metaKey && "Meta", altKey && "Alt", shiftKey && "Shift", key].filter(Boolean).join("+");
}

/** Adds a turn of the wheel to one that is still waiting, so that scrolling does not lag behind. */
export function joinScrolls(last: browser.Input, next: browser.Input): boolean {
  if (last.kind !== "scroll" || next.kind !== "scroll") return false;
  last.right = (last.right ?? 0) + (next.right ?? 0);
  last.down = (last.down ?? 0) + (next.down ?? 0);
  return true;
}
