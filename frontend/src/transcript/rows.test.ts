import { expect, test } from "vitest";

import { call, entry, live, result, text } from "../testing/samples";
import { describeCall, setbackOf, summarise } from "./describe";
import { buildRows, holdsEntry, type Row, withLive } from "./rows";
import { plainOutput } from "./terminal";

const thinking = { kind: "thinking", text: "Hmm" };
const kinds = (rows: Row[]) => rows.map((row) => row.kind);
const stepsOf = (row?: Row) => (row?.kind === "timeline" ? row.steps : []);

const work = [
  entry(1, "user", [text("Fix it")]),
  entry(2, "assistant", [thinking, call("a", "read", { path: "x" }), call("b", "bash", { command: "make" })]),
  result(3, "a", "read"),
  result(4, "b", "bash", true),
  // Some servers number their calls afresh in every reply.
  entry(5, "assistant", [call("a", "read", { path: "y" })]),
  result(6, "a", "read"),
  entry(7, "assistant", [text("Fixed.")]),
];

test("thinking and calls between two messages are one timeline", () => {
  const rows = buildRows(work);
  expect(kinds(rows)).toEqual(["user", "timeline", "answer"]);
  expect(stepsOf(rows[1]).map((step) => step.entries)).toEqual([[2], [2, 3], [2, 4], [5, 6]]);
  expect(rows.findIndex((row) => holdsEntry(row, 4))).toBe(1);
});

test("a summary does not count a call that failed", () => {
  expect(summarise(stepsOf(buildRows(work)[1]))).toBe("Read 2 files");
});

test.each([
  ["busy\n[Stopped before it finished.]", "Stopped"],
  ["[Stopped before it finished.]\n[Kept as scripts/a.sh]", "Stopped"],
  ["[Interrupted before it finished.]", "Interrupted"],
  ["This call was interrupted, so its outcome is unknown.", "Interrupted"],
  ["Not run: the work ended before this call began.", "Not run"],
  ["[Stopped before it finished.]\n[Exit status 1.]", "Failed"],
])("a command that ends with %j is marked %s", (output, mark) => {
  const ended = entry(2, "tool", [text(output)], { result: { callId: "a", name: "bash", isError: true } });
  expect(stepsOf(buildRows([ended])[0]).map(setbackOf)).toEqual([mark]);
});

test("a result whose call is on an earlier page still shows", () => {
  expect(stepsOf(buildRows(work.slice(2))[0])[0]).toMatchObject({ call: { name: "read" }, result: { id: 3 } });
});

test("a streaming reply has the keys that it will have once stored", () => {
  const before = work.slice(0, 6);
  const stored = buildRows(before);
  const streaming = withLive(stored, before.at(-1), live({ thinking: "Hmm", text: "Fix" }));
  const finished = buildRows([...before, entry(7, "assistant", [thinking, text("Fixed.")])]);
  const keys = (rows: Row[]) => rows.flatMap((row) => [row.key, ...stepsOf(row).map((step) => step.key)]);
  expect(keys(streaming)).toEqual(keys(finished));
  expect(stored).toEqual(buildRows(before));
});

test("a phone task's answer is its finish message, unless it gave up", () => {
  const screen = { kind: "image", image: { mime: "image/jpeg", file: "1.jpg" } };
  const finish = (fields: object) =>
    buildRows([entry(1, "assistant", [screen, call("f", "finish", fields)]), result(2, "f", "finish")]);
  expect(finish({ message: "It is on." })).toMatchObject([
    { steps: [{ screenshot: "/media/1/1.jpg" }] },
    { kind: "answer", text: "It is on." },
  ]);
  expect(kinds(finish({ message: "No luck.", success: false }))).toEqual(["timeline"]);
});

test.each([
  ["bash", '{"command":"ls\\n  -l"}', "Run", "ls -l"],
  ["read", '{"path":"cut o', "Read", ""],
  ["edit", "null", "Edit", ""],
  ["browser", '{"action":"type","ref":"e1","text":"Ada"}', "Type", "Ada"],
  ["browser", '{"action":"upload","ref":"e1","path":"cv.pdf"}', "Upload", "cv.pdf"],
  ["web_fetch", '{"url":"https://example.com/a","offset":9}', "Read on the web", "https://example.com/a"],
  ["browser", '{"action":"fly"}', "Browser", ""],
  ["notes__search", "{}", "notes/search", ""],
  ["constructor", "{}", "constructor", ""],
])("a call of %s with %s is described", (name, json, label, subject) => {
  const step = { kind: "call" as const, key: "", entries: [], call: { id: "", name, arguments: json } };
  expect(describeCall(step)).toMatchObject({ label, subject });
});

test("a tap that was dropped is named by what it was aimed at, and never by a number", () => {
  const tap = [call("a", "tap_element", { elementId: 4 })];
  const lines = [{ aim: "Tap “Wi-Fi”" }, {}].flatMap((meta) =>
    buildRows([entry(1, "assistant", tap, { meta }), result(2, "a", "tap_element", true)])
      .flatMap((row) => (row.kind === "timeline" ? row.steps : []))
      .flatMap((step) => (step.kind === "call" ? describeCall(step) : [])),
  );
  expect(lines.map(({ label, subject }) => label + subject)).toEqual(["Tap “Wi-Fi”", "Tap the screen"]);
});

test("output loses its colours and redrawn lines", () => {
  expect(plainOutput("\x1b[32mok\x1b[0m\r\n10%\r100%\n")).toBe("ok\n100%");
});

test("a task is a card and then a report, and what the Assistant does by itself is left out", () => {
  const report = (stage: string, session = 2) => ({ report: { session, title: "Do", stage } });
  const card = { kind: "task", subject: "2" };
  const rows = buildRows([
    entry(1, "note", [text("/hello")], { meta: { command: "hello" } }),
    entry(2, "assistant", [call("a", "start_task", { task: "Do it all" })]),
    entry(3, "tool", [text("Started.")], { result: { callId: "a", name: "start_task", card } }),
    entry(4, "user", [text("- Bins")], { via: "heartbeat" }),
    entry(5, "assistant", [text("HEARTBEAT_OK")], { meta: { silent: true } }),
    entry(6, "note", [text("It is done.")], report("succeeded")),
  ]);
  expect(rows).toMatchObject([{ kind: "card" }, { kind: "report", task: "Do it all" }]);

  const own = buildRows([
    entry(1, "assistant", [call("a", "finish", { message: "Raw" })]),
    result(2, "a", "finish"),
    entry(3, "note", [text("Narrated")], report("succeeded", 1)),
  ]);
  expect(own).toMatchObject([{ kind: "timeline" }, { kind: "answer", text: "Narrated" }]);
});
