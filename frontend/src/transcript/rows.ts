import type { Call, Entry, Live } from "../api";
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
  result?: Entry;
}

export type Step = ThinkingStep | CallStep;

export type Row = { key: string } & (
  | { kind: "user" | "note" | "summary"; entry: Entry }
  /** entry is null while the answer is streaming. */
  | { kind: "answer"; entry: Entry | null; text: string }
  | { kind: "timeline"; steps: Step[] }
);

/** Arranges a transcript for reading: results join their calls, and runs of thinking and calls become timelines. */
export function buildRows(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  entries.forEach((entry, index) => {
    const { role } = entry.message;
    if (role === "assistant") addReply(rows, entry, keyAfter(entries[index - 1]));
    else if (role === "tool") addResult(rows, entry);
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
    if (call) addStep(rows, { kind: "call", key: `${entry.id}:call:${n}`, entries, call, screenshot });
  });
}

/** Replaces the last row rather than changing it, because withLive shares its rows with the stored ones. */
function addStep(rows: Row[], step: Step) {
  const last = rows.at(-1);
  if (last?.kind === "timeline") rows[rows.length - 1] = { ...last, steps: [...last.steps, step] };
  else rows.push({ kind: "timeline", key: `timeline:${step.key}`, steps: [step] });
}

function addResult(rows: Row[], entry: Entry) {
  const { callId = "", name = "", isError = false } = entry.message.result ?? {};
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

  // A task that gave up is followed by a failure note with the same words.
  const { message, success } = name === "finish" && !isError ? parseObject(step.call.arguments) : {};
  if (typeof message === "string" && success !== false) {
    rows.push({ kind: "answer", key: `${entry.id}`, entry, text: message });
  }
}
