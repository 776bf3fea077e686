import { History, Redo2, Undo2 } from "lucide-react";

import type { Turn } from "../api";
import { openSession } from "../navigation/navigation";
import { useSession } from "../session/state";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Select } from "../ui/Dropdown";
import { formatTime, plural } from "../ui/format";
import { changeReview } from "./state";
import { type Undoing, UndoQuestion, UndoResult } from "./Undo";

interface TurnBarProps {
  session: number;
  /** Newest first. */
  turns: Turn[];
  turn: Turn;
  undo: Undoing;
}

export function TurnBar({ session, turns, turn, undo }: TurnBarProps) {
  const authorId = turn.subagent ?? session;
  const author = useSession(authorId);
  const choose = (id: number) => changeReview(session, () => ({ turn: id === turns[0]?.id ? 0 : id }));
  return (
    <>
      <div className="row review-about">
        {turns.length > 1 && (
          <Select
            label="Which turn"
            icon={History}
            value={String(turn.id)}
            options={turns.map((each, index) => ({
              value: String(each.id),
              label: `${turns.length - index} of ${turns.length}`,
              detail: `${formatTime(each.createdAt)} · ${plural(each.files.length, "file")}${each.subagent ? " · a subagent" : ""}`,
            }))}
            onChange={(value) => choose(Number(value))}
          />
        )}
        <button
          type="button"
          className="turn-title grow truncate"
          title="Show the message that began this turn"
          disabled={!author}
          onClick={() => openSession(authorId, turn.id)}
        >
          {authorId !== session && `${author?.title ?? "A deleted subagent"} · `}
          {formatTime(turn.createdAt)}
        </button>
        {turn.files.some((file) => file.undone) && (
          <Button icon={Redo2} busy={undo.busy} onClick={() => undo.start([], true)}>
            Redo turn
          </Button>
        )}
        {turn.files.some((file) => !file.undone) && (
          <Button icon={Undo2} busy={undo.busy} onClick={() => undo.start([], false)}>
            Undo turn
          </Button>
        )}
      </div>
      {turn.incomplete && <Callout level="warning" message={turn.incomplete} />}
      <Problem error={undo.error} />
      {undo.outcome && <UndoResult outcome={undo.outcome} />}
      {undo.question && <UndoQuestion {...undo.question} />}
    </>
  );
}
