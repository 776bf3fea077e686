import { FileDiff, FolderTree, Keyboard, Monitor, Moon, Sparkles, Square, SquarePen, Sun } from "lucide-react";

import { type Session, Sessions } from "../api";
import { openChat } from "../assistant/chat";
import { screens } from "../menu/screens";
import { newSession, openOverlay, showPane } from "../navigation/navigation";
import { type Action, sessionActions } from "../session/actions";
import { isRunning } from "../session/state";
import { saveSetting } from "../settings/setting";
import { attempt } from "../ui/toast";

export const appCommands: Action[] = [
  { label: "New session", icon: SquarePen, run: newSession },
  { label: "Chat with the Assistant", icon: Sparkles, run: openChat },
  ...screens.map(({ id, label, icon, note }) => ({ label, icon, note, run: () => openOverlay(id) })),
  { label: "Keyboard shortcuts", icon: Keyboard, run: () => openOverlay("keys") },
  { label: "Light theme", icon: Sun, run: () => attempt(saveSetting("theme", "light")) },
  { label: "Dark theme", icon: Moon, run: () => attempt(saveSetting("theme", "dark")) },
  { label: "System theme", icon: Monitor, run: () => attempt(saveSetting("theme", "system")) },
];

export function sessionCommands(session: Session): Action[] {
  const stop = { label: "Stop", icon: Square, run: () => attempt(Sessions.Stop(session.id)) };
  const changes = { label: "Show changes", icon: FileDiff, run: () => showPane("changes") };
  const files = { label: "Show files", icon: FolderTree, run: () => showPane("files") };
  return [
    ...(isRunning(session) ? [stop] : []),
    ...(session.settings.kind === "folder" ? [changes, files] : []),
    ...sessionActions(session),
  ];
}
