/** The word being completed: it starts with sign at start, and runs to the caret. */
export interface Trigger {
  sign: "/" | "@";
  query: string;
  start: number;
}

/** Finds a slash command at the start of the text, or an @ mention, that ends at the caret. */
export function triggerAt(text: string, caret: number): Trigger | null {
  const before = text.slice(0, caret);
  if (/^\/[^\s/]*$/.test(before)) return { sign: "/", query: before.slice(1), start: 0 };
  const mention = /(?<=^|[\s(])@(?:"([^"\n]*)|([^\s"]*))$/.exec(before);
  return mention && { sign: "@", query: mention[1] ?? mention[2] ?? "", start: mention.index };
}

/** Puts a command's name or a file's path in place of the trigger. */
export function complete(
  text: string,
  caret: number,
  trigger: Trigger,
  value: string,
): { text: string; caret: number } {
  // The backend ends a bare mention at a space, and takes closing punctuation for the sentence's.
  const quoted = trigger.sign === "@" && /\s|[.,;:!?)']$/.test(value);
  const head = `${text.slice(0, trigger.start)}${trigger.sign}${quoted ? `"${value}"` : value} `;
  return { text: head + text.slice(caret).replace(/^ /, ""), caret: head.length };
}
