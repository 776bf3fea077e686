import { fireEvent, render, screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { assert, property, string } from "fast-check";
import { useRef } from "react";
import { expect, test, vi } from "vitest";

import type { Entry } from "../api";
import { useFeed } from "../session/useFeed";
import { fakeBackend } from "../testing/backend";
import { call, entry, text, view } from "../testing/samples";
import { buildRows } from "../transcript/rows";
import { useEscape } from "../ui/useEscape";
import { FindBar } from "./FindBar";
import { findMatches, mostMatches, passagesOf, patternOf } from "./matches";
import { rangesIn } from "./ranges";
import { useFinding } from "./useFinding";

const found = (entries: Entry[], query: string) =>
  findMatches(passagesOf(buildRows(entries)), query).map(({ passage, nth }) => `${passage.key}#${nth}`);

test("messages, thinking and output are searched, the newest first, but not what the transcript leaves out", () => {
  const entries = [
    entry(1, "user", [text("Otter or OTTER?")]),
    entry(2, "assistant", [{ kind: "thinking", text: "Sea otters" }, call("a", "bash", { command: "ls" })]),
    entry(3, "tool", [text("otter.png")], { result: { callId: "a", name: "bash", isError: false } }),
    entry(4, "note", [text("Undid otter.png")], { via: "undo" }),
  ];
  expect(found(entries, "otter")).toEqual(["2:call:1#0", "after-1:thinking:0#0", "1#1", "1#0"]);
  expect(found(entries, " ")).toEqual([]);
});

test("an answer is searched as it reads", () => {
  const entries = [
    entry(1, "assistant", [text("A **long**\nanswer, in `user_name`: [see](https://hidden.example) it")]),
  ];
  const count = (query: string) => found(entries, query).length;
  expect(["a long answer", "user_name: see it", "username", "hidden"].map(count)).toEqual([1, 1, 0, 0]);
});

test("any text finds itself, and is never read as a pattern", () => {
  assert(
    property(string({ unit: "grapheme" }), string(), (one, other) => {
      for (const query of [one, other].filter((each) => each.trim()))
        for (const role of ["user", "note"]) expect(found([entry(1, role, [text(query)])], query)).toHaveLength(1);
    }),
  );
  expect(found([entry(1, "assistant", [text("*".repeat(5000))])], `${"*".repeat(200)}x`)).toEqual([]);
  expect(found([entry(1, "user", [text("abc")])], "a.c")).toEqual([]);
  expect(found([entry(1, "user", [text("a".repeat(9000))])], "a")).toHaveLength(mostMatches);
});

test("a match is marked across emphasis, but not across paragraphs or in a message's buttons", () => {
  const { container } = render(
    <>
      <p>
        a <b>lo</b>ng way, lo
      </p>
      <p>ng ago, long</p>
      <div className="message-actions">long</div>
    </>,
  );
  expect(rangesIn(container, patternOf("LONG")).map(String)).toEqual(["long", "long"]);
});

function Open({ onStop }: { onStop: () => void }) {
  const { opened } = useFeed(1, null);
  const [scroller, list] = [useRef(null), useRef(null)];
  const { asked, close } = useFinding(scroller);
  useEscape(onStop);
  if (!opened || !asked) return null;
  const moves = { scroller, list, reveal: onStop, release: onStop };
  return (
    <FindBar asked={asked} opened={opened} rows={buildRows(opened.feed.page.entries)} view={moves} onClose={close} />
  );
}

test("Find pages in both ends, keeps its match as messages arrive, and takes the first Escape", async () => {
  const said = (id: number) => entry(id, "user", [text(`otter ${id}`)]);
  const page = (id: number) => ({ entries: [said(id)], hasOlder: id > 1, hasNewer: id < 5 });
  const { emit } = fakeBackend({
    Sessions: {
      Open: () => Promise.resolve(view([], { page: page(3) })),
      Older: (_: number, before: number) => Promise.resolve(page(before - 1)),
      Newer: (_: number, after: number) => Promise.resolve(page(after + 1)),
    },
  });
  const onStop = vi.fn();
  render(<Open onStop={onStop} />);
  await userEvent.keyboard("{Control>}f{/Control}");
  await userEvent.type(await screen.findByLabelText("Find in this session"), "otter");
  await screen.findByText("1 of 5");
  await userEvent.keyboard("{Shift>}{Enter}{/Shift}");
  await screen.findByText("5 of 5");
  await userEvent.keyboard("{Enter}{Enter}");
  emit("entry", said(6));
  await screen.findByText("3 of 6");

  fireEvent.keyDown(document.body, { key: "Escape" });
  expect([screen.queryByRole("search"), onStop.mock.calls.length]).toEqual([null, 0]);
  fireEvent.keyDown(document.body, { key: "Escape" });
  expect(onStop).toHaveBeenCalledOnce();
});
