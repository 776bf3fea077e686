import { ChevronRight, FileText, Redo2, Square, SquareCheck, Undo2 } from "lucide-react";
import { memo, useCallback } from "react";

import type { review } from "../api";
import { DiffStat } from "../diff/Diff";
import { pictureAddress, showFile } from "../files/shown";
import { Code, CodeLine } from "../pane/Code";
import type { Colours } from "../pane/colours";
import { FilePath } from "../pane/FilePath";
import { FolderPicture } from "../pane/FolderPicture";
import { Button, IconButton } from "../ui/Button";
import { Exact } from "../ui/Exact";
import { capitalise } from "../ui/format";
import { addComment } from "./draft";
import type { Line, Row } from "./rows";
import { changeReview, isTicked, tick, useReview } from "./state";
import { changedWords } from "./words";

const signs: Partial<Record<Line["kind"], string>> = { added: "+", removed: "−" };

export function toggleFold(session: number, path: string) {
  changeReview(session, ({ folded }) => ({
    folded: folded.includes(path) ? folded.filter((each) => each !== path) : [...folded, path],
  }));
}

/** All but a file's heading. */
export const DiffRow = memo(function DiffRow({ session, row }: { session: number; row: Row }) {
  const { file } = row;
  switch (row.kind) {
    case "lines":
      return (
        <div className="diff-pair">
          {row.lines.map((line, side) =>
            line ? (
              <LineView
                key={side}
                line={line}
                number={side === 0 && row.lines.length > 1 ? line.before : (line.after ?? line.before)}
                colours={row.colours}
                onComment={() => addComment(session, file.path, line)}
              />
            ) : (
              <div key={side} className="code-line" data-kind="none" />
            ),
          )}
        </div>
      );
    case "note":
      return <p className="diff-note detail">{row.text}</p>;
    case "held":
      return (
        <div className="diff-note row detail">
          <span className="grow">{file.held}</span>
          <Button
            onClick={({ currentTarget }) => {
              currentTarget.closest<HTMLElement>(".diffs")?.focus();
              changeReview(session, ({ asked }) => ({ asked: [...asked, file.path] }));
            }}
          >
            Show it
          </Button>
        </div>
      );
    default:
      return (
        <div className="diff-pictures">
          {Object.entries({ Before: file.before, After: file.after }).map(([when, version]) => {
            const source = version && pictureAddress(session, { version, stamp: file.stamp ?? "" });
            return (
              source && (
                <div key={source}>
                  <p className="detail">{when}</p>
                  <FolderPicture source={source} label={`${when}: ${file.path}`} />
                </div>
              )
            );
          })}
        </div>
      );
  }
});

interface LineProps {
  line: Line;
  number: number | undefined;
  colours: Colours;
  onComment: () => void;
}

function LineView({ line, number, colours, onComment }: LineProps) {
  const findMarks = useCallback(() => {
    if (!line.partner) return [];
    return line.kind === "added"
      ? changedWords(line.partner.text, line.text)[1]
      : changedWords(line.text, line.partner.text)[0];
  }, [line]);
  return (
    <CodeLine text={line.text} data-kind={line.kind}>
      {/* The keyboard comments through the list, and a real button is slow to lay out. */}
      <span
        role="button"
        aria-label={`Comment on ${line.kind === "removed" ? "removed " : ""}line ${number ?? ""}`}
        onClick={onComment}
      >
        {number}
      </span>
      <span>{signs[line.kind]}</span>
      <Code text={line.text} colours={colours} line={line.colour} findMarks={findMarks} />
    </CodeLine>
  );
}

interface HeadingProps {
  session: number;
  file: review.File;
  onUndo?: (file: review.File) => void;
}

export function FileHeading({ session, file, onUndo }: HeadingProps) {
  const { folded, committing } = useReview(session);
  const ticked = committing && isTicked(committing, file);
  return (
    <div className="diff-heading row">
      {committing && (
        <IconButton
          icon={ticked ? SquareCheck : Square}
          label={`Include ${file.path}`}
          role="checkbox"
          aria-checked={ticked}
          disabled={!file.seen}
          onClick={() => tick(session, [file.path], !ticked)}
        />
      )}
      <button
        type="button"
        className="row grow"
        aria-expanded={!folded.includes(file.path)}
        onClick={() => toggleFold(session, file.path)}
      >
        <ChevronRight className="chevron" />
        <FilePath path={file.path} />
        <Badges file={file} />
        {file.from && (
          <span className="diff-from truncate detail" title={file.from}>
            from <Exact text={file.from} />
          </span>
        )}
      </button>
      {file.status !== "deleted" && file.status !== "temporary" && (
        <IconButton icon={FileText} label={`View ${file.path}`} onClick={() => showFile(session, file.path)} />
      )}
      {onUndo && (
        <IconButton
          icon={file.undone ? Redo2 : Undo2}
          label={`${file.undone ? "Redo" : "Undo"} ${file.path}`}
          onClick={() => onUndo(file)}
        />
      )}
    </div>
  );
}

export function Badges({ file }: { file: review.File }) {
  return (
    <>
      {file.status !== "modified" && <span className="badge">{capitalise(file.status)}</span>}
      {file.key && (
        <span className="badge" data-tone="warning" title="It may hold keys or passwords">
          Keys
        </span>
      )}
      {file.doubtful && (
        <span className="badge" title="Someone else may have made this change, so Undo turn leaves it alone">
          Unsure
        </span>
      )}
      {file.undone && <span className="badge">Undone</span>}
      {file.added + file.removed > 0 && <DiffStat added={file.added} removed={file.removed} />}
    </>
  );
}
