import type { Call, Entry, Live, message } from "../api";
import { parseObject } from "../api/json";
import { picturesOf, textOf } from "../api/message";

export interface ThinkingStep {
  kind: "thinking";
  key: string;
  entries: number[];
  text: string;
}

export interface CallStep {
  kind: "call";
  key: string;
  entries: number[];
  call: Call;
  /** The screen that a phone task saw before this call. */
  screenshot?: string;
  /** A tap or a key, in words. */
  aim?: string;
  /** The person ran it, so its output is what they wait for. */
  own?: boolean;
  result?: Entry;
}

export type Step = ThinkingStep | CallStep;

export type Row = { key: string } & (
  | { kind: "user" | "note" | "summary"; entry: Entry }
  /** entry is null while the answer is streaming. */
  | { kind: "answer"; entry: Entry | null; text: string }
  | { kind: "timeline"; steps: Step[] }
  | { kind: "card"; entry: Entry; card: message.Card }
  /** task is the whole request, when this transcript started the work that is reported. */
  | { kind: "report"; entry: Entry; report: message.Report; task?: string }
);

/** Arranges a transcript for reading: results join their calls, and runs of thinking and calls become timelines. */
export function buildRows(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  const tasks = new Map<number, string>();
  entries.forEach((entry, index) => {
    const { role, report } = entry.message;
    if (isUnseen(entry, rows)) return;
    if (role === "assistant") addReply(rows, entry, keyAfter(entries[index - 1]));
    else if (role === "tool") addResult(rows, entry, tasks);
    else if (report)
      addReport(rows, { kind: "report", key: `${entry.id}`, entry, report, task: tasks.get(report.session) });
    else if (metaOf(entry).bang) rows.push({ kind: "user", key: `${entry.id}`, entry });
    else rows.push({ kind: role === "user" || role === "summary" ? role : "note", key: `${entry.id}`, entry });
  });
  return rows;
}

/** Adds what is streaming, under the keys that it will have once stored, so that nothing is drawn afresh then. */
export function withLive(stored: Row[], last: Entry | undefined, { thinking, text }: Live): Row[] {
  const rows = [...stored];
  const key = keyAfter(last);
  if (thinking.trim()) addStep(rows, { kind: "thinking", key: `${key}:thinking:0`, entries: [], text: thinking });
  if (text.trim()) rows.push({ kind: "answer", key: `${key}:answer`, entry: null, text });
  return rows;
}

export function holdsEntry(row: Row, id: number): boolean {
  return row.kind === "timeline" ? row.steps.some((step) => step.entries.includes(id)) : row.entry?.id === id;
}

/** A streaming reply has no id yet, so a reply is known by the entry before it. */
function keyAfter(previous: Entry | undefined): string {
  return `after-${previous?.id ?? 0}`;
}

/** What a policy stores with a message, as far as the page goes by it. */
export function metaOf({ message }: Entry): {
  command?: string;
  /** A command that the person ran with "!". */
  bang?: string;
  aim?: string;
  silent?: boolean;
  fresh?: boolean;
  onboarding?: unknown;
} {
  return typeof message.meta === "object" && message.meta !== null ? message.meta : {};
}

/** The Assistant's own commands are left out, and so is a heartbeat that had nothing to say, with all that it did. */
function isUnseen(entry: Entry, rows: Row[]): boolean {
  const { command, silent } = metaOf(entry);
  if (silent) {
    const beat = rows.findLastIndex((row) => row.kind === "user" && row.entry.message.via === "heartbeat");
    if (beat >= 0 && rows.slice(beat + 1).every((row) => row.kind === "timeline")) rows.length = beat;
    return true;
  }
  if (entry.message.via === "undo") return true; // It is for the model: the person did it themselves.
  const text = textOf(entry.message);
  return entry.message.role === "note" && (text === "" || (command !== undefined && !text.includes("\n")));
}

/** A task's own narrated outcome takes the place of the raw one. */
function addReport(rows: Row[], row: Row & { kind: "report" }) {
  const last = rows.at(-1);
  const own = row.report.session === row.entry.session;
  if (own && row.report.stage === "succeeded" && last?.kind === "answer" && last.entry?.message.role === "tool")
    rows.pop();
  rows.push(own && row.report.stage !== "progress" ? { ...row, kind: "answer", text: textOf(row.entry.message) } : row);
}

function addReply(rows: Row[], entry: Entry, key: string) {
  const { parts } = entry.message;
  const entries = [entry.id];
  const [screenshot] = picturesOf(entry);
  const text = textOf(entry.message);

  const thoughts = parts.flatMap((part) => (part.kind === "thinking" && part.text?.trim() ? part.text : []));
  thoughts.forEach((thought, n) =>
    addStep(rows, { kind: "thinking", key: `${key}:thinking:${n}`, entries, text: thought }),
  );
  if (text.trim()) rows.push({ kind: "answer", key: `${key}:answer`, entry, text });
  parts.forEach(({ call }, n) => {
    if (call)
      addStep(rows, {
        kind: "call",
        key: `${entry.id}:call:${n}`,
        entries,
        call,
        screenshot,
        aim: metaOf(entry).aim,
        own: metaOf(entry).bang !== undefined,
      });
  });
}

/** Replaces the last row rather than changing it, because withLive shares its rows with the stored ones. */
function addStep(rows: Row[], step: Step) {
  const last = rows.at(-1);
  if (last?.kind === "timeline") rows[rows.length - 1] = { ...last, steps: [...last.steps, step] };
  else rows.push({ kind: "timeline", key: `timeline:${step.key}`, steps: [step] });
}

function addResult(rows: Row[], entry: Entry, tasks: Map<number, string>) {
  const { callId = "", name = "", isError = false, card } = entry.message.result ?? {};
  const steps = rows.findLast((row) => row.kind === "timeline")?.steps ?? [];
  const step = steps.find((each) => each.kind === "call" && each.call.id === callId && !each.result);
  if (step?.kind !== "call") {
    // Its call is on the page before this one.
    const call = { id: callId, name, arguments: "" };
    addStep(rows, { kind: "call", key: `${entry.id}`, entries: [entry.id], call, result: entry });
    return;
  }
  step.result = entry;
  step.entries = [...step.entries, entry.id];

  if (card?.kind === "task") {
    // The card says all that the call would.
    tasks.set(Number(card.subject), String(parseObject(step.call.arguments).task));
    steps.splice(steps.indexOf(step), 1);
    if (steps.length === 0)
      rows.splice(
        rows.findLastIndex((row) => row.kind === "timeline"),
        1,
      );
  }
  if (card) rows.push({ kind: "card", key: `${entry.id}:card`, entry, card });

  // A task that gave up is followed by a failure note with the same words.
  const { message, success } = name === "finish" && !isError ? parseObject(step.call.arguments) : {};
  if (typeof message === "string" && success !== false) {
    rows.push({ kind: "answer", key: `${entry.id}`, entry, text: message });
  }
}
