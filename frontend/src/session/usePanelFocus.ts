import { useEffect, useRef } from "react";

import type { PaneName } from "../navigation/navigation";
import { focusBack } from "../ui/focus";

/** Moves the focus into the pane, which may cover the conversation, and back out of a panel that has closed. */
export function usePanelFocus(pane: PaneName | null, otherOpen: boolean) {
  const before = useRef(pane);
  useEffect(() => {
    if (pane && pane !== before.current) document.querySelector<HTMLElement>(".pane-close")?.focus();
    else if (document.activeElement === document.body) focusBack();
    before.current = pane;
  }, [pane, otherOpen]);
}
