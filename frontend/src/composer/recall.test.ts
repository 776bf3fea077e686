import { renderHook, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";

import type { Entry, Queued } from "../api";
import { fakeBackend } from "../testing/backend";
import { entry, text, view } from "../testing/samples";
import { changeDraft, useDraft } from "./drafts";
import { recall } from "./recall";

let sessions = 0;

/** What Up leaves in the composer of a session that has one entry a page. */
async function recalled(entries: Entry[], messages: Queued[] = [], typed = "") {
  const id = ++sessions;
  const page = (last: number) => ({ entries: entries.slice(last - 1, last), hasOlder: last > 1, hasNewer: false });
  fakeBackend({
    Sessions: {
      Open: () => Promise.resolve(view([], { page: page(entries.length), queue: { session: id, messages } })),
      Older: (_: number, before: number) => Promise.resolve(page(before - 1)),
      SaveDraft: () => Promise.resolve(),
    },
  });
  const recalling = recall(id);
  changeDraft(id, () => ({ text: typed }));
  await recalling;
  const { result, unmount } = renderHook(() => useDraft(id));
  await waitFor(unmount);
  return result.current.text;
}

const mine = entry(1, "user", [text("Mine")], { sender: "owner" });

test("Up brings back what the owner typed last, however far back", async () => {
  const others = [
    entry(2, "assistant", [text("An answer")]),
    entry(3, "user", [text("A guest's")], { sender: "sam" }),
    entry(4, "user", [text("Scheduled")], { sender: "owner", via: "schedule" }),
  ];
  expect(await recalled([mine, ...others])).toBe("Mine");
  expect(await recalled([mine, entry(2, "note", [text("!ls")], { meta: { bang: "ls" } })])).toBe("!ls");
  expect(await recalled([mine], [{ id: 1, text: "Queued", steer: false, held: false }])).toBe("Queued");
  expect(await recalled([])).toBe("");
});

test("Up never replaces what was typed meanwhile", async () => {
  expect(await recalled([mine], [], "New")).toBe("New");
});
