import {
  Archive,
  ArchiveRestore,
  Braces,
  FileDown,
  FolderPen,
  GitFork,
  GitMerge,
  type LucideIcon,
  Pencil,
  Pin,
  PinOff,
  Trash2,
} from "lucide-react";
import { create } from "zustand";

import { type Session, Sessions } from "../api";
import { openSession } from "../navigation/navigation";
import { attempt, toast } from "../ui/toast";
import { isAssistant } from "./state";

export interface Action {
  label: string;
  icon: LucideIcon;
  note?: string;
  run: () => void;
}

/** The question that an action is asking, which SessionDialogs draws. */
export const useQuestion = create<{ about: "rename" | "folder" | "bring" | "delete"; session: Session } | null>(
  () => null,
);

/** What a person can do to a session, from its menus and from the palette. */
export function sessionActions(session: Session): Action[] {
  const { id, archived, pinned } = session;
  const exports = [
    { label: "Export as Markdown", icon: FileDown, run: () => attempt(exportSession(id, false)) },
    { label: "Export as JSON", icon: Braces, run: () => attempt(exportSession(id, true)) },
  ];
  if (isAssistant(session)) return exports;
  return [
    { label: "Rename", icon: Pencil, run: () => useQuestion.setState({ about: "rename", session }, true) },
    { label: pinned ? "Unpin" : "Pin", icon: pinned ? PinOff : Pin, run: () => attempt(Sessions.Pin(id, !pinned)) },
    ...(session.settings.kind === "folder" && !session.bond
      ? [
          {
            label: "Change folder",
            icon: FolderPen,
            run: () => useQuestion.setState({ about: "folder", session }, true),
          },
        ]
      : []),
    ...(session.project && !session.bond
      ? [{ label: "Bring back", icon: GitMerge, run: () => bringBack(session) }]
      : []),
    { label: "Fork", icon: GitFork, run: () => fork(id, 0) },
    ...exports,
    {
      label: archived ? "Unarchive" : "Archive",
      icon: archived ? ArchiveRestore : Archive,
      run: () => attempt(Sessions.Archive(id, !archived)),
    },
    { label: "Delete", icon: Trash2, run: () => useQuestion.setState({ about: "delete", session }, true) },
  ];
}

/** Asks how a worktree's work shall reach the person's checkout. */
export function bringBack(session: Session) {
  useQuestion.setState({ about: "bring", session }, true);
}

/** Copies a session up to an entry (0 for all of it), and opens the copy. */
export function fork(session: number, entry: number) {
  attempt(Sessions.Fork(session, entry).then(openSession));
}

async function exportSession(id: number, asJSON: boolean) {
  const path = await Sessions.Export(id, asJSON);
  if (path) toast("info", `Exported to ${path}`);
}
