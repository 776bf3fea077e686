export const composerId = "message";

export function focusComposer() {
  document.getElementById(composerId)?.focus();
}
