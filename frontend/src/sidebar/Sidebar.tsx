import "./sidebar.css";

import { useQuery } from "@tanstack/react-query";
import { Archive, ArrowLeft, Search, SquarePen } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { VList } from "virtua";

import type { Session } from "../api";
import { queries } from "../api/queries";
import { Rail } from "../extensions/Rail";
import { MenuButton } from "../menu/MenuButton";
import { newSession, openOverlay, useInView } from "../navigation/navigation";
import { isOwnChat } from "../session/state";
import { IconButton } from "../ui/Button";
import { focusBack } from "../ui/focus";
import { shortcutLabel } from "../ui/keys";
import { Logo } from "../ui/Logo";
import { Loaded } from "../ui/States";
import { AssistantItem } from "./AssistantItem";
import { sidebarItems } from "./groups";
import { SessionItem } from "./SessionItem";
import { useToday } from "./useToday";

const lineHeight = 31;

export function Sidebar() {
  const sessions = useQuery(queries.sessions);
  const starting = useInView(0);
  const [archived, setArchived] = useState(false);
  const anyArchived = sessions.data?.some((session) => session.archived);
  return (
    <nav className="sidebar" aria-label="Sessions">
      <header className="row">
        <Logo size={22} />
        Sidepocket
      </header>
      <button type="button" className="sidebar-line" aria-current={starting} onClick={newSession}>
        <SquarePen />
        <span className="grow">New session</span>
        <kbd>{shortcutLabel("N")}</kbd>
      </button>
      <button type="button" className="sidebar-line" onClick={() => openOverlay("search")}>
        <Search />
        <span className="grow">Search</span>
        <kbd>{shortcutLabel("K")}</kbd>
      </button>
      <AssistantItem />
      <Rail />
      <div className="sidebar-list">
        <Loaded query={sessions}>{(all) => <SessionList sessions={all} archived={archived} />}</Loaded>
      </div>
      <footer className="row">
        <MenuButton />
        {(archived || anyArchived) && (
          <IconButton
            icon={archived ? ArrowLeft : Archive}
            label={archived ? "Back to sessions" : "Archived sessions"}
            onClick={() => setArchived(!archived)}
          />
        )}
      </footer>
    </nav>
  );
}

function SessionList({ sessions, archived }: { sessions: Session[]; archived: boolean }) {
  const today = useToday();
  const items = useMemo(() => {
    const shown = sessions.filter((session) => session.archived === archived && !isOwnChat(session));
    return sidebarItems(shown, today);
  }, [sessions, archived, today]);

  // A line that is archived or deleted takes the focus with it.
  useEffect(() => {
    if (document.activeElement === document.body) focusBack();
  }, [items.length]);

  if (items.length === 0) {
    return (
      <p className="list-note detail">{archived ? "Nothing is archived." : "Your sessions will be listed here."}</p>
    );
  }
  return (
    // Given a size, the list need not take frames to estimate one.
    <VList data={items} itemSize={lineHeight} bufferSize={2 * lineHeight}>
      {(item) =>
        "heading" in item ? (
          <h2 key={item.heading}>{archived ? `Archived · ${item.heading}` : item.heading}</h2>
        ) : (
          <SessionItem key={item.session.id} session={item.session} child={item.child} />
        )
      }
    </VList>
  );
}
