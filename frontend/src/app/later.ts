import { screens } from "../menu/screens";
import { deferred } from "./deferred";

export const SessionScreen = deferred(async () => (await import("../session/SessionScreen")).SessionScreen);
export const Welcome = deferred(async () => (await import("../welcome/Welcome")).Welcome);
export const KeySheet = deferred(async () => (await import("../menu/KeySheet")).KeySheet);
export const MenuDialog = deferred(async () => {
  // With all of its screens, so that none is blank when its tab is chosen.
  const [loaded] = await Promise.all([
    import("../menu/MenuDialog"),
    ...screens.map(({ Component }) => Component.load()),
  ]);
  return loaded.MenuDialog;
});

/** Loads what the first screen does without, before the person gets to it. */
export async function loadLaterScreens() {
  await SessionScreen.load();
  await MenuDialog.load();
}
