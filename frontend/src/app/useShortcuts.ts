import { useEffect } from "react";

import { focusComposer } from "../composer/focus";
import { screens } from "../menu/screens";
import { goTo } from "../navigation/navigation";
import { changeTextSize } from "../settings/textSize";
import { shortcutKey } from "../ui/keys";

const show = (screen: string) => goTo({ screen, session: 0 });

const shortcuts: Record<string, () => void> = {
  "+": () => changeTextSize(1),
  "=": () => changeTextSize(1),
  "-": () => changeTextSize(-1),
  "0": () => changeTextSize(0),
  // The native menu bar has the keys from here on and may fire too, so each is harmless when done twice.
  "/": () => show("keys"),
  k: () => show("search"),
  n: () => {
    show("new");
    focusComposer();
  },
};
for (const { id, shortcut } of screens) if (shortcut) shortcuts[shortcut] = () => show(id);

function onKeyDown(event: KeyboardEvent) {
  const shortcut = shortcuts[shortcutKey(event)];
  if (shortcut) {
    event.preventDefault();
    shortcut();
  }
}

export function useShortcuts() {
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
