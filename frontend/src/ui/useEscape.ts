import { useEffect, useEffectEvent } from "react";

import { isComposing } from "./keys";

/** Calls handle for an Escape that no dialog, menu or input method has used. */
export function useEscape(handle: () => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key === "Escape" && !event.defaultPrevented && !event.repeat && !isComposing(event)) handle();
  });
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
