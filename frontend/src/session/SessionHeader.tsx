import { useQuery } from "@tanstack/react-query";
import { FileDiff, Folder, FolderTree, GitBranch, PanelRight, Smartphone } from "lucide-react";
import type { ReactNode } from "react";

import type { Session } from "../api";
import { queries } from "../api/queries";
import { ModuleButtons } from "../extensions/Controls";
import { showPane, useNavigation } from "../navigation/navigation";
import { closePhonePanel, openPhonePanel, usePhoneName, useSessionPhone } from "../phone/panel";
import { SessionCost } from "../spend/SessionCost";
import { ParentLink } from "../team/ParentLink";
import { Button, IconButton } from "../ui/Button";
import { formatCount } from "../ui/format";
import { baseName, useShortPath } from "../ui/paths";
import { usePlace } from "../worktree/place";
import { SessionMenu } from "./SessionMenu";
import { isTask } from "./state";

/** Whether a session works in a folder of the person's, whose changes are tracked. */
export function hasChanges(session: Session): boolean {
  return !isTask(session) && session.settings.kind !== "assistant";
}

interface SessionHeaderProps {
  session: Session;
  phoneOpen: boolean;
  /** More buttons. */
  children?: ReactNode;
}

export function SessionHeader({ session, phoneOpen, children }: SessionHeaderProps) {
  const shortPath = useShortPath();
  const { folder } = session.settings;
  const task = isTask(session);
  const assistant = session.settings.kind === "assistant";
  const phone = useSessionPhone(session);
  const phoneName = usePhoneName(phone, false);
  return (
    <header className="bar">
      {session.parent !== 0 && <ParentLink id={session.parent} />}
      <h1 className="truncate" title={session.title}>
        {session.title}
      </h1>
      {(task ? phone : !assistant && session.bond !== "subagent") && (
        <span className="session-place row detail" title={task ? phone : shortPath(folder)}>
          {task ? <Smartphone /> : <Folder />}
          <span className="truncate">{task ? phoneName : baseName(folder)}</span>
        </span>
      )}
      {hasChanges(session) && session.bond !== "subagent" && <Branch folder={folder} />}
      {session.archived && <span className="badge">Archived</span>}
      <span className="grow" />
      <Usage session={session} />
      {hasChanges(session) && <ChangesButton session={session.id} />}
      {hasChanges(session) && <FilesButton />}
      {phone && <PhoneButton serial={phone} open={phoneOpen} />}
      {children}
      <ModuleButtons kind="topbar" />
      {!assistant && <SessionMenu session={session} label="Session actions" align="end" />}
    </header>
  );
}

function Branch({ folder }: { folder: string }) {
  const branch = usePlace(folder)?.branch;
  if (!branch) return null;
  return (
    <span className="session-place session-branch row detail" title={branch}>
      <GitBranch role="img" aria-label="Branch" />
      <span className="truncate">{branch.replace(/^sidepocket\//, "")}</span>
    </span>
  );
}

function Usage({ session }: { session: Session }) {
  const { contextTokens, contextWindow } = session;
  const percent = Math.ceil((100 * contextTokens) / contextWindow);
  return (
    <span className="usage row detail">
      {contextWindow > 0 && (
        <span className="row" title={`${formatCount(contextTokens)} of ${formatCount(contextWindow)} tokens`}>
          <progress aria-label="Context used" value={contextTokens} max={contextWindow} />
          {percent}% context
        </span>
      )}
      <SessionCost session={session} />
    </span>
  );
}

function PhoneButton({ serial, open }: { serial: string; open: boolean }) {
  return (
    <Button
      variant="quiet"
      icon={PanelRight}
      aria-expanded={open}
      onClick={() => (open ? closePhonePanel() : openPhonePanel(serial))}
    >
      Phone panel
    </Button>
  );
}

function FilesButton() {
  const open = useNavigation((state) => state.pane === "files");
  return (
    <IconButton icon={FolderTree} label="Files" aria-expanded={open} onClick={() => showPane(open ? null : "files")} />
  );
}

function ChangesButton({ session }: { session: number }) {
  const open = useNavigation((state) => state.pane === "changes");
  const turns = useQuery(queries.changes(session)).data ?? [];
  const changed = new Set(turns.flatMap((turn) => turn.files.flatMap((file) => (file.undone ? [] : file.path))));
  return (
    <Button variant="quiet" icon={FileDiff} aria-expanded={open} onClick={() => showPane(open ? null : "changes")}>
      Changes
      {changed.size > 0 && (
        <span className="badge" data-tone="info">
          {changed.size}
        </span>
      )}
    </Button>
  );
}
