import "./changes.css";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronRight, FileDiff, Undo2, X } from "lucide-react";
import { useState } from "react";

import { type ChangedFile, Changes, type Session, type Turn } from "../api";
import { queries } from "../api/queries";
import { Diff, DiffStat } from "../diff/Diff";
import { openSession, showChanges } from "../navigation/navigation";
import { useSession } from "../session/state";
import { Button, IconButton } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Exact } from "../ui/Exact";
import { capitalise, formatTime, plural } from "../ui/format";
import { Empty, Loaded } from "../ui/States";

/** A turn with no more files than this shows its diffs at once, if it is the newest. */
const fewFiles = 3;

export function ChangesPanel({ session }: { session: Session }) {
  const turns = useQuery(queries.changes(session.id));
  return (
    <aside className="changes" aria-label="Changes by turn">
      <header className="row">
        <h2 className="grow">Changes</h2>
        <IconButton icon={X} label="Close Changes" onClick={() => showChanges(false)} />
      </header>
      <div className="changes-list">
        <Loaded query={turns}>
          {(all) =>
            all.length === 0 ? (
              <Empty icon={FileDiff} title="No changes yet">
                <p>
                  When a turn ends, what it or a subagent changed in the folder is listed here, and you can undo it.
                </p>
              </Empty>
            ) : (
              all.map((turn, index) => <TurnView key={turn.id} session={session.id} turn={turn} newest={index === 0} />)
            )
          }
        </Loaded>
      </div>
    </aside>
  );
}

function TurnView({ session, turn, newest }: { session: number; turn: Turn; newest: boolean }) {
  const undo = useMutation({ mutationFn: (path: string) => Changes.Undo(session, turn.id, path) });
  const authorId = turn.subagent ?? session;
  const author = useSession(authorId);
  return (
    <section className="stack">
      <header className="row">
        <button
          type="button"
          className="turn-title grow truncate"
          title="Show the message that began this turn"
          disabled={!author}
          onClick={() => openSession(authorId, turn.id)}
        >
          {authorId !== session && `${author?.title ?? "A deleted subagent"} · `}
          {formatTime(turn.createdAt)} <span className="muted">· {plural(turn.files.length, "file")}</span>
        </button>
        {turn.files.some((file) => !file.undone) && (
          <Button icon={Undo2} busy={undo.isPending} onClick={() => undo.mutate("")}>
            Undo turn
          </Button>
        )}
      </header>
      {turn.incomplete && <Callout level="warning" message={turn.incomplete} />}
      <Problem error={undo.error} />
      {turn.files.map((file) => (
        <FileView
          key={file.path}
          session={session}
          turn={turn.id}
          file={file}
          openAtFirst={newest && turn.files.length <= fewFiles}
          onUndo={() => undo.mutate(file.path)}
        />
      ))}
    </section>
  );
}

interface FileViewProps {
  session: number;
  turn: number;
  file: ChangedFile;
  openAtFirst: boolean;
  onUndo: () => void;
}

function FileView({ session, turn, file, openAtFirst, onUndo }: FileViewProps) {
  const [open, setOpen] = useState(openAtFirst);
  const diff = useQuery({ ...queries.diff(session, turn, file.path), enabled: open && !file.binary });
  return (
    <div className="changed-file">
      <div className="row">
        <button
          type="button"
          className="row grow"
          aria-expanded={open}
          title={file.path}
          onClick={() => setOpen(!open)}
        >
          <ChevronRight className="chevron" />
          <code className="truncate">
            <Exact text={file.path} />
          </code>
          {file.status !== "modified" && <span className="badge">{capitalise(file.status)}</span>}
          {!file.binary && <DiffStat added={file.added} removed={file.removed} />}
        </button>
        {file.undone ? (
          <span className="undone detail">Undone</span>
        ) : (
          <IconButton icon={Undo2} label={`Undo ${file.path}`} onClick={onUndo} />
        )}
      </div>
      {open && file.binary && <p className="list-note">This file is not text, so it has no diff.</p>}
      {open && !file.binary && <Loaded query={diff}>{(text) => <Diff diff={text} />}</Loaded>}
    </div>
  );
}
