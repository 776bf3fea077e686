import "./palette.css";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { MessageSquare, Smartphone, TextSearch } from "lucide-react";

import { queries } from "../api/queries";
import { type Control, useControls } from "../extensions/added";
import { closeOverlay, openSession, useNavigation } from "../navigation/navigation";
import type { Action } from "../session/actions";
import { byRecency, isTask } from "../session/state";
import { Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { formatTime, matches } from "../ui/format";
import { SearchList } from "../ui/Picker";
import { appCommands, sessionCommands } from "./commands";
import { Marked } from "./Marked";

const sessionsShown = 6;

export function Palette() {
  return (
    <Dialog title="Search" className="palette" onClose={closeOverlay}>
      <SearchList placeholder="Search commands, sessions and messages…">
        {(query) => <Results query={query} />}
      </SearchList>
    </Dialog>
  );
}

function Results({ query }: { query: string }) {
  const inView = useNavigation((state) => state.session);
  const all = useQuery(queries.sessions).data ?? [];
  const search = useQuery({ ...queries.search(query), placeholderData: keepPreviousData });

  const current = all.find(({ id }) => id === inView);
  const sessions = byRecency(all.filter(({ title, archived }) => (query ? matches(query, title) : !archived)));
  const fitting = (actions: Action[]) => actions.filter(({ label, note = "" }) => matches(query, label, note));
  const commands = fitting(appCommands);
  const ownCommands = fitting(current ? sessionCommands(current) : []);
  const added = useControls("launcher").filter(({ label, note, keywords }) => matches(query, label, note, ...keywords));
  const hits = search.data ?? [];
  const nothing = [sessions, commands, ownCommands, added, hits].every((list) => list.length === 0);

  return (
    <>
      {sessions.length > 0 && (
        <Command.Group heading="Sessions">
          {sessions.slice(0, sessionsShown).map((session) => (
            <Command.Item key={session.id} value={`session ${session.id}`} onSelect={() => openSession(session.id)}>
              {isTask(session) ? <Smartphone /> : <MessageSquare />}
              <span className="grow truncate">{session.title}</span>
              <span className="detail">{session.archived ? "Archived" : formatTime(session.updatedAt)}</span>
            </Command.Item>
          ))}
        </Command.Group>
      )}
      <Commands heading="Commands" actions={commands} />
      <Commands heading="This session" actions={ownCommands} />
      <Commands heading="Extensions" actions={added} />
      {hits.length > 0 && (
        <Command.Group heading="Messages">
          {hits.map((hit) => (
            <Command.Item
              key={hit.entry}
              value={`entry ${hit.entry}`}
              onSelect={() => openSession(hit.session, hit.entry)}
            >
              <TextSearch />
              <div className="grow">
                <p className="truncate">
                  <Marked text={hit.snippet.replace(/\*\*|`+/g, "")} query={query} />
                </p>
                <p className="truncate detail">{hit.title}</p>
              </div>
            </Command.Item>
          ))}
        </Command.Group>
      )}
      <Problem error={search.error} />
      {nothing && !search.error && <p className="list-note">{search.isFetching ? "Searching…" : "Nothing matches."}</p>}
    </>
  );
}

type Listed = Action & Partial<Pick<Control, "module" | "id">>;

function keyOf({ module, id, label }: Listed): string {
  return [module, id, label].join(" ").trim();
}

function Commands({ heading, actions }: { heading: string; actions: Listed[] }) {
  if (actions.length === 0) return null;
  const run = (action: Action) => {
    closeOverlay();
    action.run();
  };
  return (
    <Command.Group heading={heading}>
      {actions.map((action) => (
        <Command.Item key={keyOf(action)} value={keyOf(action)} onSelect={() => run(action)}>
          <action.icon />
          <span className="grow truncate">{action.label}</span>
          {action.note && <span className="detail truncate">{action.note}</span>}
        </Command.Item>
      ))}
    </Command.Group>
  );
}
