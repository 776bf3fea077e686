import { type RefObject, useEffect, useEffectEvent, useState } from "react";

import { focusComposer } from "../composer/focus";
import { isComposing, shortcutKey } from "../ui/keys";

/** Opens Find on Ctrl+F and closes it on Escape. asked counts the presses since it was closed. */
export function useFinding(transcript: RefObject<HTMLElement | null>) {
  const [asked, setAsked] = useState(0);
  const close = () => {
    setAsked(0);
    focusComposer();
  };
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || document.querySelector("[role$=dialog], [role=menu]")) return;
    if (shortcutKey(event) === "f") {
      event.preventDefault();
      // Until the bar has loaded, what is typed must not go to the composer.
      transcript.current?.focus();
      setAsked(asked + 1);
    } else if (event.key === "Escape" && asked > 0 && !isComposing(event)) {
      event.preventDefault();
      close();
    }
  });
  useEffect(() => {
    // The document hears a key before the window, where Escape would stop the run.
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
  return { asked, close };
}
