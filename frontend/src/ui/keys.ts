const onMac = navigator.userAgent.includes("Mac");

export function holdsCommandKey(event: KeyboardEvent): boolean {
  return onMac ? event.metaKey : event.ctrlKey;
}

/** How a Ctrl/Cmd shortcut is written on this system. */
export function shortcutLabel(key: string): string {
  return onMac ? `⌘${key}` : `Ctrl ${key}`;
}

/** Whether a key belongs to an input method. WebKit ends composing before the confirming Enter, and marks it 229. */
export function isComposing(event: { isComposing: boolean; keyCode: number }): boolean {
  return event.isComposing || event.keyCode === 229;
}
