import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { Changes, type UndoOutcome, type UndoRequest } from "../api";
import { Button } from "../ui/Button";
import { LevelIcon } from "../ui/Callout";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Exact } from "../ui/Exact";
import { capitalise, plural } from "../ui/format";

/** The most names that one list shows. */
const mostNames = 500;

interface Question {
  redo: boolean;
  preview: UndoOutcome;
  onConfirm: () => void;
  onClose: () => void;
}

export interface Undoing {
  start: (paths: string[], redo: boolean) => void;
  forget: () => void;
  busy: boolean;
  error: unknown;
  outcome: UndoOutcome | undefined;
  question: Question | undefined;
}

/** Undoes or redoes some of a turn's files, or with no paths all of them. It asks first when files would be deleted. */
export function useUndo(session: number, turn: number): Undoing {
  const act = useMutation({ mutationFn: (request: UndoRequest) => Changes.Undo(request) });
  const look = useMutation({
    mutationFn: (request: UndoRequest) => Changes.Preview(request),
    onMutate: () => act.reset(),
    onSuccess: (preview, request) => preview.deleted.length === 0 && act.mutate(request),
  });
  const ofThisTurn = look.variables?.turn === turn;
  const busy = look.isPending || act.isPending;
  return {
    start: (paths, redo) => !busy && look.mutate({ session, turn, paths, redo }),
    forget: look.reset,
    busy,
    error: ofThisTurn ? (look.error ?? act.error) : null,
    outcome: ofThisTurn ? act.data : undefined,
    question:
      look.isSuccess && look.data.deleted.length > 0 && act.isIdle
        ? {
            redo: look.variables.redo,
            preview: look.data,
            onConfirm: () => act.mutate(look.variables),
            onClose: look.reset,
          }
        : undefined,
  };
}

export function UndoQuestion({ redo, preview, onConfirm, onClose }: Question) {
  const [verb, opposite] = redo ? ["Redo", "Undo"] : ["Undo", "Redo"];
  const title = `${verb} will delete ${plural(preview.deleted.length, "file")}`;
  return (
    <Dialog title={title} className="prompt" onClose={onClose}>
      <h2>{title}</h2>
      <Names items={preview.deleted.map((path) => [path, null])} />
      <p className="muted">
        {preview.deleted.length === 1
          ? `A copy is kept for 30 days, and ${opposite} brings it back.`
          : `Copies are kept for 30 days, and ${opposite} brings them back.`}
      </p>
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="danger" onClick={onConfirm}>
          {verb} and delete
        </Button>
      </footer>
    </Dialog>
  );
}

export function UndoResult({ outcome }: { outcome: UndoOutcome }) {
  const done = Object.entries({ restored: outcome.restored, moved: outcome.moved, deleted: outcome.deleted })
    .filter(([, files]) => files.length > 0)
    .map(([verb, files]) => `${verb} ${plural(files.length, "file")}`);
  const level = outcome.left.length > 0 ? "warning" : "info";
  return (
    <div className="callout undo-result" data-tone={level} role="status">
      <LevelIcon level={level} />
      <div className="callout-body selectable">
        <p>
          {capitalise(done.join(", ") || "no file was changed")}.{outcome.left.length > 0 && " Left alone:"}
        </p>
        {outcome.left.length > 0 && <Names items={outcome.left.map((left) => [left.path, `: ${left.reason}.`])} />}
        {outcome.kept && (
          <p className="row detail">
            <span title={outcome.kept}>What it replaced is kept for 30 days.</span>
            <CopyButton text={outcome.kept} label="Copy the path of their folder" />
          </p>
        )}
      </div>
    </div>
  );
}

function Names({ items }: { items: [path: string, after: ReactNode][] }) {
  return (
    <ul className="undo-files selectable">
      {items.slice(0, mostNames).map(([path, after]) => (
        <li key={path}>
          <code>
            <Exact text={path} />
          </code>
          {after}
        </li>
      ))}
      {items.length > mostNames && <li className="muted">and {items.length - mostNames} more</li>}
    </ul>
  );
}
