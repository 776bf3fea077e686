import { deferred } from "./deferred";

export const SessionScreen = deferred(async () => (await import("../session/SessionScreen")).SessionScreen);
export const MenuDialog = deferred(async () => (await import("../menu/MenuDialog")).MenuDialog);

/** Loads what the first screen does without, before the person gets to it. */
export async function loadLaterScreens() {
  await SessionScreen.load();
  await MenuDialog.load();
}
