import { expect, test } from "vitest";

import { countChanges, parseDiff } from "./parse";

const diff = `--- a/query.sql
+++ b/query.sql
@@ -9,2 +9,2 @@
 select 1;
--- a comment
+++ two pluses
@@ -30 +30,2 @@
 end
+last
\\ No newline at end of file
`;

test("lines get their numbers, and a changed line may look like a header", () => {
  expect(parseDiff(diff)).toEqual([
    { kind: "hunk", text: "@@ -9,2 +9,2 @@" },
    { kind: "context", text: "select 1;", before: 9, after: 9 },
    { kind: "removed", text: "-- a comment", before: 10 },
    { kind: "added", text: "++ two pluses", after: 10 },
    { kind: "hunk", text: "@@ -30 +30,2 @@" },
    { kind: "context", text: "end", before: 30, after: 30 },
    { kind: "added", text: "last", after: 31 },
    { kind: "note", text: "No newline at end of file" },
  ]);
  expect(countChanges(diff)).toEqual({ added: 2, removed: 1 });
});

test("CRLF reads as LF does", () => {
  expect(parseDiff(diff.replaceAll("\n", "\r\n"))).toEqual(parseDiff(diff));
});

test("text that is no diff is kept as a note", () => {
  expect(parseDiff("Binary files differ\n")).toEqual([{ kind: "note", text: "Binary files differ" }]);
});
