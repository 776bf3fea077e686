import { ChevronRight } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { VList } from "virtua";

import type { Session } from "../api";
import { useSessionInView } from "../navigation/navigation";
import { focusBack } from "../ui/focus";
import { useShortPath } from "../ui/paths";
import { sidebarItems } from "./groups";
import { SessionItem } from "./SessionItem";

const lineHeight = 31;

export function SessionList({ sessions, archived }: { sessions: Session[]; archived: boolean }) {
  const shortPath = useShortPath();
  const inView = useSessionInView();
  const [unfolded, setUnfolded] = useState<ReadonlySet<string>>(new Set());
  const items = useMemo(
    () => sidebarItems(sessions, { archived, inView, unfolded }),
    [sessions, archived, inView, unfolded],
  );
  const toggle = (key: string) => {
    const next = new Set(unfolded);
    if (!next.delete(key)) next.add(key);
    setUnfolded(next);
  };

  // A line that is archived, deleted or pinned takes the focus with it.
  const [archives, pins] = [
    sessions.filter((each) => each.archived).length,
    sessions.filter((each) => each.pinned).length,
  ];
  useEffect(() => {
    if (document.activeElement === document.body) focusBack();
  }, [items.length, sessions.length, archives, pins]);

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
          <h2 key={item.key} className="truncate" title={item.folder && shortPath(item.folder)}>
            {archived ? `Archived · ${item.heading}` : item.heading}
          </h2>
        ) : "session" in item ? (
          <SessionItem key={item.key} session={item.session} child={item.child} />
        ) : (
          <div key={item.key} className="older-sessions" data-child={item.child}>
            <button type="button" className="sidebar-line" aria-expanded={item.open} onClick={() => toggle(item.key)}>
              <ChevronRight className="chevron" />
              {item.older} older
            </button>
          </div>
        )
      }
    </VList>
  );
}
