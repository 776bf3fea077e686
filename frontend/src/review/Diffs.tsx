import { Square, SquareCheck } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";

import type { review } from "../api";
import { FilePath } from "../pane/FilePath";
import { RowList } from "../pane/RowList";
import { useTurn } from "../pane/useTurn";
import { CommentBox } from "./Comments";
import { Badges, DiffRow, FileHeading, toggleFold } from "./DiffRow";
import { addComment, useDraft } from "./draft";
import { type Line, lineOf, type Row, rowsOf } from "./rows";
import { isTicked, tick, useReview } from "./state";

interface DiffsProps {
  session: number;
  files: review.File[];
  split: boolean;
  onUndo?: (file: review.File) => void;
  /** What shows where there are no files. */
  children: ReactNode;
}

/** The list of files, and all their diffs as one list of rows. */
export function Diffs({ session, files, split, onUndo, children }: DiffsProps) {
  const { folded, committing } = useReview(session);
  const comments = useDraft(session, (draft) => draft.comments);
  const rows = useMemo(() => rowsOf(files, split, (file) => folded.includes(file.path)), [files, split, folded]);
  // The first rows load the font and start the colours. A whole screen in the same frame would make a pause.
  const begun = useTurn();
  const drawn = useTurn(begun);
  const { placed, adrift } = useMemo(() => place(comments, files, folded), [comments, files, folded]);
  const [names, diffs] = [useRef<VirtualizerHandle>(null), useRef<VirtualizerHandle>(null)];
  const [cursor, setCursor] = useState(0);
  const [current, setCurrent] = useState(0);
  /** A file near the end cannot reach the top, so the list follows only a scroll that the person makes. */
  const jumped = useRef(false);

  const goToFile = (index: number) => {
    const row = rows.findIndex(({ file }) => file === files[index]);
    if (row < 0) return;
    jumped.current = true;
    diffs.current?.scrollToIndex(row, { align: "start" });
    names.current?.scrollToIndex(index, { align: "nearest" });
    setCursor(row);
    setCurrent(index);
  };
  const follow = () => {
    const top = rows[diffs.current?.findItemIndex(diffs.current.scrollOffset + 1) ?? 0];
    const index = top && !jumped.current ? files.indexOf(top.file) : current;
    if (index !== current) names.current?.scrollToIndex(index, { align: "nearest" });
    setCurrent(index);
  };
  const onDiffKey = (key: string, row: Row) => {
    const lines = row.kind === "lines" ? row.lines : [];
    const line = key === "-" ? lines[0] : lines.findLast(Boolean);
    if ((key === "Enter" || key === "-") && line) addComment(session, row.file.path, line);
    else if (key === "Enter" && row.kind === "file") toggleFold(session, row.file.path);
    else if (key === "n" || key === "p") goToFile(files.indexOf(row.file) + (key === "n" ? 1 : -1));
    else return false;
    return true;
  };
  const toggleTick = (file: review.File) => committing && tick(session, [file.path], !isTicked(committing, file));
  const unjump = () => (jumped.current = false);

  return (
    <>
      {adrift.length > 0 && (
        <section className="comments-adrift" aria-label="Comments on lines that are not shown">
          {adrift.map((comment) => (
            <CommentBox key={comment.id} session={session} comment={comment} adrift />
          ))}
        </section>
      )}
      <div className="pane-body review-body">
        {files.length > 1 && (
          <RowList
            className="review-files"
            role="listbox"
            aria-label="Changed files"
            style={{ flexBasis: `calc(${Math.min(files.length, 8.5) * 26}px * var(--scale) + 1px)` }}
            list={names}
            rows={files}
            rowHeight={26}
            cursor={current}
            onCursor={goToFile}
            onKey={(key, file) => {
              if (key === " ") toggleTick(file);
              return key === " ";
            }}
          >
            {(file, index, marks) => {
              const ticked = committing && isTicked(committing, file);
              const Tick = ticked ? SquareCheck : Square;
              return (
                <div
                  key={file.path}
                  {...marks}
                  className="entry row"
                  role="option"
                  aria-selected={index === current}
                  aria-checked={ticked}
                  aria-posinset={index + 1}
                  aria-setsize={files.length}
                  onClick={() => goToFile(index)}
                >
                  {committing && <Tick data-tone={ticked ? "info" : undefined} onClick={() => toggleTick(file)} />}
                  <span className="grow">
                    <FilePath path={file.path} />
                  </span>
                  <Badges file={file} />
                </div>
              );
            }}
          </RowList>
        )}
        {files.length === 0 ? (
          children
        ) : (
          <RowList
            className="diffs"
            role="group"
            aria-label="Diffs"
            aria-description="Up and Down choose a line, Enter comments on it, and N and P go to the next and the previous file."
            list={diffs}
            rows={drawn ? rows : rows.slice(0, begun ? 8 : 0)}
            rowHeight={19}
            cursor={cursor}
            onCursor={setCursor}
            onKey={onDiffKey}
            onScrollEnd={follow}
            onWheelCapture={unjump}
            onPointerDownCapture={unjump}
            onKeyDownCapture={unjump}
          >
            {(row, index, marks) => (
              <div key={index} {...marks} onFocus={() => setCursor(index)} onPointerDown={() => setCursor(index)}>
                {row.kind === "file" ? (
                  <FileHeading session={session} file={row.file} onUndo={onUndo} />
                ) : (
                  <DiffRow key={row.file.path} session={session} row={row} />
                )}
                {row.kind === "lines" &&
                  [...new Set(row.lines)]
                    .flatMap((line) => (line && placed.get(line)) ?? [])
                    .map((comment) => <CommentBox key={comment.id} session={session} comment={comment} />)}
              </div>
            )}
          </RowList>
        )}
      </div>
    </>
  );
}

/** Finds each comment's line. Those that have none here are adrift, and still in sight. */
function place(comments: review.Comment[], files: review.File[], folded: string[]) {
  const placed = new Map<Line, review.Comment[]>();
  const adrift: review.Comment[] = [];
  for (const comment of comments) {
    const file = files.find(({ path }) => path === comment.path && !folded.includes(path));
    const line = file && lineOf(comment, file);
    if (line) placed.set(line, [...(placed.get(line) ?? []), comment]);
    else adrift.push(comment);
  }
  return { placed, adrift };
}
