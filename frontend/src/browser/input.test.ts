import { expect, test, vi } from "vitest";

import type { browser } from "../api";
import { inputQueue } from "../phone/input";
import { chordOf, joinScrolls } from "./input";

test("editing keys go to the page, while letters and the window's shortcuts do not", () => {
  const of = (key: string, held: Partial<KeyboardEvent> = {}) =>
    chordOf({ key, ctrlKey: false, metaKey: false, shiftKey: false, altKey: false, ...held });
  const ctrlKey = true;
  expect([of("Enter"), of("Tab", { shiftKey: true }), of("a", { ctrlKey })]).toEqual([
    "Enter",
    "Shift+Tab",
    "Control+a",
  ]);
  // AltGr is Control and Alt on Windows.
  expect([of("a"), of("v", { ctrlKey }), of("k", { ctrlKey }), of("a", { ctrlKey, altKey: true })].join("")).toBe("");
});

test("waiting scrolls join, and letters stay key presses", async () => {
  const send = vi.fn<(input: browser.Input) => Promise<void>>(() => Promise.resolve());
  const enqueue = inputQueue(send, vi.fn(), joinScrolls);
  for (const down of [1, 2, 3]) enqueue({ kind: "scroll", down });
  for (const text of ["a", "b"]) enqueue({ kind: "text", text });
  await vi.waitFor(() => expect(send.mock.calls.map(([input]) => input.down ?? input.text)).toEqual([1, 5, "a", "b"]));
});
