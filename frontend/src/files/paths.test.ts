import { expect, test } from "vitest";

import { pathInCode, pathInLink, splitAtPaths } from "./paths";

test.each([
  ["out/the%20sums.xlsx", "out/the sums.xlsx", 0],
  ["100%.txt", "100%.txt", 0],
  ["src/a.go#L12-L20", "src/a.go", 12],
  ["a.go:7:3", "a.go", 7],
  ["report.pdf#page=4", "report.pdf", 4],
  ["README.md#usage", "README.md", 0],
  ["file:///home/ada/a.txt", "/home/ada/a.txt", 0],
  ["file:///C:/work/a.txt", "C:/work/a.txt", 0],
])("a link to %s names a file", (address, name, line) => {
  expect(pathInLink(address)).toEqual({ name, line });
});

test("other addresses and code name none", () => {
  expect(["javascript:f()", "mailto:a@b.test", "//host.test/a.png", "#top", ""].filter(pathInLink)).toEqual([]);
  expect(["total", "x = a/b", "*.go", "https://host.test/a"].filter(pathInCode)).toEqual([]);
});

test("a path in a sentence leaves its punctuation behind", () => {
  const pieces = splitAtPaths("See out/read.md, (main.go:12) and/or docs/a.txt.");
  expect(pieces.filter((_, index) => index % 3 === 2)).toEqual(["out/read.md", "main.go:12", "docs/a.txt"]);
});
