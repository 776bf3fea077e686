import { Globe } from "lucide-react";

import type { browser, Session } from "../api";
import { showPane } from "../navigation/navigation";
import { closePhonePanel } from "../phone/panel";
import { isRunning } from "../session/state";
import { Button, IconButton } from "../ui/Button";
import { showBrowser } from "./panel";

/** Opens and closes the panel, and says so when the agent waits behind a closed one. */
export function BrowserButton({ session, state, open }: { session: Session; state: browser.State; open: boolean }) {
  const toggle = () => {
    showBrowser(session.id, !open);
    if (open) return;
    showPane(null);
    closePhonePanel();
  };
  if (open || !state.held || !isRunning(session)) {
    return <IconButton icon={Globe} label="Browser panel" aria-expanded={open} onClick={toggle} />;
  }
  return (
    <Button variant="quiet" icon={Globe} aria-label="Browser panel, paused" aria-expanded={false} onClick={toggle}>
      <span className="badge" data-tone="warning">
        Paused
      </span>
    </Button>
  );
}
