import { type ReactNode, useEffect, useState } from "react";

import type { Settings } from "../api";
import { useBackendEvent } from "../api/events";
import type { Failure } from "../api/failure";
import { findScreen } from "../menu/screens";
import { FixButton } from "../navigation/FixButton";
import { useNavigation } from "../navigation/navigation";
import { useSession } from "../session/state";
import { Callout } from "../ui/Callout";

interface RefusalProps {
  failure: Failure;
  session: number;
  settings: Settings;
  /** Its cause may have gone. If not, the next try says so again. */
  onOutdated: () => void;
  children: ReactNode;
}

/** Why a message was not sent. */
export function Refusal({ failure: { kind, message }, session, settings, onOutdated, children }: RefusalProps) {
  const place = [settings.kind, settings.folder, settings.phone].join("\n");
  const [refusedAt] = useState(place);
  useEffect(() => {
    if (place !== refusedAt) onOutdated();
  }, [place, refusedAt, onOutdated]);
  useBackendEvent("providers", () => kind === "no-model" && onOutdated());
  useBackendEvent("limits", () => kind === "limit" && onOutdated());
  useBackendEvent(
    "devices",
    ({ devices }) => kind === "device" && devices.some(({ problem }) => !problem) && onOutdated(),
  );
  // The other remedies are in the Menu.
  useEffect(
    () => useNavigation.subscribe((now, before) => findScreen(before.overlay) && !now.overlay && onOutdated()),
    [onOutdated],
  );

  // A held session has the reason, and the button, just above.
  const told = useSession(session)?.state === "held" && kind === "limit";
  return (
    <Callout
      level="error"
      message={told ? "This message was not sent. Send it again once the limit is raised." : message}
    >
      {!told && <FixButton kind={kind} />}
      {children}
    </Callout>
  );
}
