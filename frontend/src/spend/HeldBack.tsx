import { useQuery } from "@tanstack/react-query";
import { Square } from "lucide-react";

import { type Session, Sessions } from "../api";
import { queries } from "../api/queries";
import { focusComposer, focusComposerAfter } from "../composer/focus";
import { FixButton } from "../navigation/FixButton";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { attempt, useInPlaceOfToast } from "../ui/toast";
import { sessionAllowance } from "./allowance";
import { LimitButton } from "./LimitButton";
import { limitedBy } from "./money";

/** Why a session's work, or a subagent's of it, waits at a spend limit. */
export function HeldBack({ session }: { session: Session }) {
  const all = useQuery(queries.sessions).data ?? [];
  const subagents = all.filter(({ parent, bond }) => parent === session.id && bond === "subagent");
  const held = [session, ...subagents].find(({ state }) => state === "held");
  useInPlaceOfToast(held?.heldBack);
  if (!held?.heldBack) return null;
  const limited = limitedBy(held, all);
  // These buttons go when they have worked, so the focus is left with the composer.
  return (
    <Callout level="warning" message={held.heldBack}>
      {limited ? (
        <LimitButton allowance={sessionAllowance(limited, all)} onClick={focusComposer}>
          Raise limit
        </LimitButton>
      ) : (
        <FixButton kind="limit" />
      )}
      <Button variant="quiet" icon={Square} onClick={() => attempt(focusComposerAfter(Sessions.Stop(session.id)))}>
        Stop
      </Button>
    </Callout>
  );
}
