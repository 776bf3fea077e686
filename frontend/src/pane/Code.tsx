import { type ComponentProps, type ReactNode, useMemo, useState, useSyncExternalStore } from "react";

import { Exact, isPlain } from "../ui/Exact";
import type { Colours } from "./colours";
import { useTurn } from "./useTurn";

/** How much of a line is drawn at first, and added by a click. */
const [firstShown, moreShown] = [1000, 10_000];

export type Stretch = [start: number, end: number];

interface CodeProps {
  text: string;
  colours: Colours;
  /** Its place among the lines of colours. */
  line: number;
  findMarks?: () => Stretch[];
}

/** One line of code. Its children are its number, its sign and its Code. */
export function CodeLine({ text, children, ...rest }: { text: string } & ComponentProps<"div">) {
  // They are most of a line's cost, so the bare text comes first.
  const bare = !useTurn() && text.length <= firstShown && isPlain(text);
  return (
    <div className="code-line" {...rest}>
      {bare ? text : children}
    </div>
  );
}

/** One line's text, in its syntax colours. */
export function Code({ text, colours, line, findMarks }: CodeProps) {
  const runs = useSyncExternalStore(colours.subscribe, () => colours.of(line));
  const marks = useMemo(() => findMarks?.() ?? [], [findMarks]);
  const [shown, setShown] = useState(firstShown);
  // Where a long line differs only far in, that is the part to show.
  const [whole, setWhole] = useState(false);
  const start = whole || (marks[0]?.[0] ?? 0) < firstShown ? 0 : (marks[0]?.[0] ?? 0) - 80;
  const end = Math.min(text.length, start + shown);

  // A screen has a thousand pieces, and a component for each would double the time to draw it.
  const plain = isPlain(text.slice(start, end));
  const pieces: ReactNode[] = [];
  const draw = (from: number, to: number, name = "") => {
    while (from < to) {
      const mark = marks.find(([, markEnd]) => markEnd > from);
      const marked = mark !== undefined && mark[0] <= from;
      const next = Math.min(to, mark?.[marked ? 1 : 0] ?? to);
      const exact = plain ? text.slice(from, next) : <Exact key={from} text={text.slice(from, next)} />;
      const Tag = marked ? "mark" : "span";
      pieces.push(
        marked || name ? (
          <Tag key={from} className={name}>
            {exact}
          </Tag>
        ) : (
          exact
        ),
      );
      from = next;
    }
  };
  let at = 0;
  for (const run of runs.split(",").slice(0, -1)) {
    const [length, name] = run.split(" ");
    draw(Math.max(at, start), Math.min((at += Number(length)), end), name);
  }
  draw(Math.max(at, start), end);

  return (
    <span className="selectable">
      {start > 0 && <More count={start} onClick={() => setWhole(true)} />}
      {pieces}
      {end < text.length && <More count={text.length - end} onClick={() => setShown(shown + moreShown)} />}
    </span>
  );
}

function More({ count, onClick }: { count: number; onClick: () => void }) {
  return (
    <button type="button" className="code-more" onClick={onClick}>
      … {count.toLocaleString("en")} more characters
    </button>
  );
}
