/** One for each open dialog. With text to lose, it asks whether to go, and returns true. */
export const guards = new Set<(go: () => void) => boolean>();

/** Does what would take the open dialogs away, once the person has agreed to lose what they typed there. */
export function leaveDialogs(go: () => void) {
  if (![...guards].some((asks) => asks(go))) go();
}
