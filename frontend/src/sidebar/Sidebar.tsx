import "./sidebar.css";

import { useQuery } from "@tanstack/react-query";
import { Archive, ArrowLeft, Search, SquarePen } from "lucide-react";
import { useState } from "react";

import { queries } from "../api/queries";
import { Rail } from "../extensions/Rail";
import { MenuButton } from "../menu/MenuButton";
import { newSession, openOverlay, useInView } from "../navigation/navigation";
import { IconButton } from "../ui/Button";
import { shortcutLabel } from "../ui/keys";
import { Logo } from "../ui/Logo";
import { Loaded } from "../ui/States";
import { AssistantItem } from "./AssistantItem";
import { SessionList } from "./SessionList";
import { Waiting } from "./Waiting";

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
      <Rail />
      <AssistantItem />
      <div className="sidebar-list">
        <Loaded query={sessions}>{(all) => <SessionList sessions={all} archived={archived} />}</Loaded>
      </div>
      <Waiting sessions={sessions.data ?? []} />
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
