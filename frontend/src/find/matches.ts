import { textOf } from "../api/message";
import { parseDiff } from "../diff/parse";
import { describeCall } from "../transcript/describe";
import type { Row, Step } from "../transcript/rows";
import { formatArguments } from "../transcript/StepView";
import { plainOutput } from "../transcript/terminal";

/** The text that a row, or a step of a timeline, shows when it is drawn and unfolded. */
export interface Passage {
  /** The index of its row. */
  row: number;
  rowKey: string;
  key: string;
  text: string;
  markdown: boolean;
}

export interface Match {
  passage: Passage;
  /** Which of the passage's matches it is. */
  nth: number;
}

export const mostMatches = 5000;

export function passagesOf(rows: Row[]): Passage[] {
  return rows.flatMap((row, index) => {
    const place = { row: index, rowKey: row.key };
    return row.kind === "timeline"
      ? row.steps.map((step) => ({ ...place, key: step.key, ...stepText(step) }))
      : { ...place, key: row.key, ...rowText(row) };
  });
}

const plain = (...lines: (string | undefined)[]) => ({ text: lines.join("\n"), markdown: false });
/** A link's address is not shown. */
const marked = (...lines: (string | undefined)[]) => ({
  text: lines.join("\n").replace(/\[([^[\]\n]*)\]\([^()\s]*\)/g, "$1"),
  markdown: true,
});

function rowText(row: Exclude<Row, { kind: "timeline" }>) {
  if (row.kind === "card") return plain();
  if (row.kind === "answer") return marked(row.text);
  const text = textOf(row.entry.message);
  if (row.kind !== "report") return row.kind === "summary" ? marked(text) : plain(text);
  const { stage, title, reason } = row.report;
  return stage === "progress" ? plain(text) : stage === "stopped" ? plain(title) : marked(title, reason, text);
}

function stepText(step: Step) {
  if (step.kind === "thinking") return marked("Thinking", step.text);
  const { label, subject, purpose } = describeCall(step);
  const diff = step.result?.message.result?.diff;
  const details = diff
    ? parseDiff(diff)
        .map((line) => line.text)
        .join("\n")
    : `${step.own ? "" : formatArguments(step.call.arguments)}\n${step.result ? plainOutput(textOf(step.result.message)) : ""}`;
  return plain(label, subject, purpose, details);
}

/** Matches a query in any case and over any spacing. In Markdown's source, marks may stand between its words. */
export function patternOf(query: string, markdown = false): RegExp {
  const pieces = query.match(/[\p{L}\p{N}]+|\s+|./gu) ?? [];
  const source = pieces.map((piece, index) => {
    // None before a mark that is itself sought: the two could be matched in countless ways.
    const marks = markdown && index > 0 && !"*_`~\\".includes(piece) ? "[*_`~\\\\]{0,4}" : "";
    return marks + (piece.trim() ? piece.replace(/[\\^$.*+?()[\]{}|]/, "\\$&") : "\\s{1,200}");
  });
  return new RegExp(source.join(""), "giu");
}

/** The matches of a query, the newest first. */
export function findMatches(passages: Passage[], query: string): Match[] {
  const matches: Match[] = [];
  if (!query.trim()) return matches;
  const [inPlain, inMarkdown] = [patternOf(query), patternOf(query, true)];
  for (const passage of passages.toReversed()) {
    const count = passage.text.match(passage.markdown ? inMarkdown : inPlain)?.length ?? 0;
    for (let nth = count - 1; nth >= 0; nth--) if (matches.push({ passage, nth }) === mostMatches) return matches;
  }
  return matches;
}
