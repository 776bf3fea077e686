import { expect, test } from "vitest";

import type { review } from "../api";
import { lineOf, rowsOf } from "./rows";
import { changedWords } from "./words";

const fileOf = (patch: string): review.File => ({ path: "a.txt", status: "modified", added: 0, removed: 0, patch });

test("side by side, a removed line stands beside the one that replaced it", () => {
  const file = fileOf("@@ -1,4 +1,4 @@\n a\n-b\n-c\n+B\n d\n+e\n");
  const texts = (split: boolean) =>
    rowsOf([file], split, () => false).flatMap((row) =>
      row.kind === "lines" ? row.lines.map((line) => line?.text ?? "").join("|") : [],
    );
  expect(texts(true)).toEqual(["a|a", "b|B", "c|", "d|d", "|e"]);
  expect(texts(false)).toEqual(["a", "b", "c", "B", "d", "e"]);
});

test("a comment follows its line when that moves, unless the line could be any", () => {
  const file = fileOf("@@ -10,1 +10,3 @@\n+// Added later.\n+return total\n }\n");
  const place = (line: number, quote: string) =>
    lineOf({ id: "", path: "a.txt", line, removed: false, quote, text: "" }, file)?.after;
  expect([place(10, "return total"), place(11, "}"), place(12, "}")]).toEqual([11, undefined, 12]);
});

test.each([
  ["return round(total, 2)", "return round(net, 2)", ["total"], ["net"]],
  ["die Größe bleibt", "die neue Länge bleibt", ["Größe"], ["neue Länge"]],
  ["nothing alike", "quite another line", [], []],
  [`${"x ".repeat(9000)}1;`, `${"x ".repeat(9000)}2;`, ["1"], ["2"]],
])("the changed words are marked, sample %#", (before, after, removed, added) => {
  const [old, fresh] = changedWords(before, after);
  expect([old.map((at) => before.slice(...at)), fresh.map((at) => after.slice(...at))]).toEqual([removed, added]);
});
