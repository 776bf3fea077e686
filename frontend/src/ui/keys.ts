const onMac = navigator.userAgent.includes("Mac");

/** The key that is pressed with Ctrl or Cmd, or "". Shift may go with a sign, which needs it on some keyboards. */
export function shortcutKey({ key, code, metaKey, ctrlKey, altKey, shiftKey }: KeyboardEvent): string {
  const held = (onMac ? metaKey : ctrlKey) && !altKey && !(shiftKey && /\p{L}/u.test(key));
  // A Cyrillic or Greek layout has no F, so there the key's place counts.
  const latin = /^(?!\p{Script=Latin})\p{L}$/u.test(key) ? code.replace("Key", "") : key;
  return held ? latin.toLowerCase() : "";
}

/** How a Ctrl/Cmd shortcut is written on this system. */
export function shortcutLabel(key: string): string {
  return onMac ? `⌘${key}` : `Ctrl ${key}`;
}

/** Whether a key belongs to an input method. WebKit ends composing before the confirming Enter, and marks it 229. */
export function isComposing(event: { isComposing: boolean; keyCode: number }): boolean {
  return event.isComposing || event.keyCode === 229;
}
