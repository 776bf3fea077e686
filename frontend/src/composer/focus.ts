export const composerId = "message";

export function focusComposer() {
  document.getElementById(composerId)?.focus();
}

/** Gives the composer the focus once work is done, unless the person has taken it elsewhere meanwhile. */
export async function focusComposerAfter(work: Promise<unknown>) {
  const from = document.activeElement;
  await work;
  if (document.activeElement === from || document.activeElement === document.body) focusComposer();
}
