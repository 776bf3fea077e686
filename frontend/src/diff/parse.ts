export interface DiffLine {
  kind: "added" | "removed" | "context" | "hunk" | "note";
  text: string;
  /** The line's number in the file before and after the change, where it has one. */
  before?: number;
  after?: number;
}

const hunkHeader = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const fileHeader = /^(---|\+\+\+) /;

/** Reads one file's unified diff. Whatever is no part of a hunk, such as "Binary files differ", is a note. */
export function parseDiff(diff: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let next: { before: number; after: number } | null = null;

  for (const line of diff.split(/\r?\n/)) {
    const hunk = hunkHeader.exec(line);
    const text = line.slice(1);
    if (hunk) {
      next = { before: Number(hunk[1]), after: Number(hunk[2]) };
      lines.push({ kind: "hunk", text: line });
    } else if (next && line.startsWith("+")) {
      lines.push({ kind: "added", text, after: next.after++ });
    } else if (next && line.startsWith("-")) {
      lines.push({ kind: "removed", text, before: next.before++ });
    } else if (next && line.startsWith(" ")) {
      lines.push({ kind: "context", text, before: next.before++, after: next.after++ });
    } else if (line !== "" && !fileHeader.test(line)) {
      lines.push({ kind: "note", text: line.replace(/^\\ /, "") });
    }
  }
  return lines;
}

export function countChanges(diff: string): { added: number; removed: number } {
  const lines = parseDiff(diff);
  const count = (kind: DiffLine["kind"]) => lines.filter((line) => line.kind === kind).length;
  return { added: count("added"), removed: count("removed") };
}
