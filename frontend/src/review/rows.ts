import type { review } from "../api";
import { type DiffLine, parseDiff } from "../diff/parse";
import { type Colours, coloursOf } from "../pane/colours";

export interface Line extends DiffLine {
  /** Its place among the file's colours. */
  colour: number;
  /** The line that replaced it, or that it replaced. */
  partner?: Line;
}

export type Row = { file: review.File } & (
  | { kind: "file" | "pictures" | "held" }
  | { kind: "note"; text: string }
  /** One line, or side by side two places of which one may be empty. */
  | { kind: "lines"; lines: (Line | undefined)[]; colours: Colours }
);

interface Parsed {
  lines: Line[];
  unified: Row[];
  split: Row[];
}

/** A file that has not changed between two readings is the same object, and is parsed once. */
const parsed = new WeakMap<review.File, Parsed>();

function parse(file: review.File): Parsed {
  const known = parsed.get(file);
  if (known) return known;
  const lines = parseDiff(file.patch) as Line[];
  const head: Row[] = [{ kind: "file", file }];
  if (file.before || file.after) head.push({ kind: "pictures", file });
  if (file.held) head.push({ kind: "held", file });
  const result = { lines, unified: [...head], split: [...head] };
  const colours = coloursOf(file.path, piecesOf(lines));
  const row = (...shown: (Line | undefined)[]): Row => ({ kind: "lines", file, lines: shown, colours });

  let [removed, added, notes]: [Line[], Line[], Row[]] = [[], [], []];
  const endRun = () => {
    for (let i = 0; i < Math.max(removed.length, added.length); i++) {
      const [old, fresh] = [removed[i], added[i]];
      if (old && fresh) [old.partner, fresh.partner] = [fresh, old];
      // A file that is all new, or all gone, has nothing for the other side.
      result.split.push(file.status === "added" || file.status === "deleted" ? row(old ?? fresh) : row(old, fresh));
      if (old && fresh && (file.status === "added" || file.status === "deleted")) result.split.push(row(fresh));
    }
    result.split.push(...notes);
    [removed, added, notes] = [[], [], []];
  };
  lines.forEach((line, index) => {
    if (line.kind === "note" || line.kind === "hunk") {
      const hidden = line.kind === "hunk" && lines[index - 1]?.kind !== "context" && /^@@ -[01],/.test(line.text);
      const note: Row = { kind: "note", file, text: line.kind === "hunk" ? "⋯" : line.text };
      const ends = line.text.startsWith("No newline") && removed.length > 0 && added.length === 0;
      if (ends) note.text = "No newline at the end of the old file";
      if (!hidden) for (const rows of [result.unified, notes]) rows.push(note);
      if (!ends) endRun();
      return;
    }
    result.unified.push(row(line));
    if (line.kind === "context" || (line.kind === "removed" && added.length > 0)) endRun();
    if (line.kind === "context") result.split.push(row(line, line));
    else (line.kind === "added" ? added : removed).push(line);
  });
  endRun();
  parsed.set(file, result);
  return result;
}

/** How long the page may be held, in milliseconds. */
const longestTurn = 10;

/** Parses files ahead of rowsOf, and lets the page run in between. */
export async function prepare(files: review.File[]) {
  let began = -Infinity;
  for (const file of files) {
    if (performance.now() - began > longestTurn) {
      await new Promise((resolve) => setTimeout(resolve));
      began = performance.now();
    }
    parse(file);
  }
}

/** Each hunk's text before and after, since a grammar cannot read the two mixed. */
function piecesOf(lines: Line[]): string[][] {
  const pieces: Line[][] = [];
  for (const line of lines) {
    if (line.kind === "hunk") pieces.push([], []);
    if (line.before !== undefined) pieces.at(-2)?.push(line);
    if (line.after !== undefined) pieces.at(-1)?.push(line);
  }
  let count = 0;
  for (const piece of pieces) for (const line of piece) line.colour = count++;
  return pieces.map((piece) => piece.map((line) => line.text));
}

export function rowsOf(files: review.File[], split: boolean, folded: (file: review.File) => boolean): Row[] {
  const rows: Row[] = [];
  for (const file of files) {
    const own = parse(file)[split ? "split" : "unified"];
    for (const row of folded(file) ? own.slice(0, 1) : own) rows.push(row);
  }
  return rows;
}

export function numberOf(line: Line): number {
  return line.after ?? line.before ?? 0;
}

/** The line that a comment is about: the nearest with its text, since numbers differ between scopes and as work goes on. */
export function lineOf(comment: review.Comment, file: review.File): Line | undefined {
  const distance = (line: Line) => Math.abs(numberOf(line) - comment.line);
  let best: Line | undefined;
  for (const line of parse(file).lines) {
    if (line.text !== comment.quote || !numberOf(line) || (line.kind === "removed") !== comment.removed) continue;
    // A line such as "}" says nothing of where it is.
    if (distance(line) > 0 && line.text.trim().length < 8) continue;
    if (!best || distance(line) <= distance(best)) best = line;
  }
  return best;
}
