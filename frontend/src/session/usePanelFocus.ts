import { useEffect, useRef } from "react";

import { focusBack } from "../ui/focus";

/** Moves the focus into Changes, which may cover the conversation, and back out of a panel that has closed. */
export function usePanelFocus(changesOpen: boolean, otherOpen: boolean) {
  const wasOpen = useRef(changesOpen);
  useEffect(() => {
    if (changesOpen && !wasOpen.current) document.querySelector<HTMLElement>(".changes button")?.focus();
    else if (document.activeElement === document.body) focusBack();
    wasOpen.current = changesOpen;
  }, [changesOpen, otherOpen]);
}
