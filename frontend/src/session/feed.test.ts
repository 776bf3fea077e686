import { act, renderHook } from "@testing-library/react";
import fc from "fast-check";
import { expect, test } from "vitest";

import type { View } from "../api";
import { fakeBackend, later } from "../testing/backend";
import { entry, live, text, view } from "../testing/samples";
import { type Feed, startFeed, type Update, updateFeed } from "./feed";
import { useFeed } from "./useFeed";

const said = (id: number) => entry(id, "user", [text(`${id}`)]);
const ids = (feed?: Feed) => feed?.page.entries.map(({ id }) => id);
const after = (start: View, ...updates: Update[]) => updates.reduce(updateFeed, startFeed(start));

test("a stream reads the same wherever the view was taken", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), fc.nat(), (pieces, cut) => {
      const seq = cut % (pieces.length + 1);
      const taken = view([], { live: live({ seq, text: pieces.slice(0, seq).join("") }) });
      const events = pieces.map((piece, index) => ({ live: live({ seq: index + 1, text: piece }) }));
      expect(after(taken, ...events).live.text).toBe(pieces.join(""));
    }),
  );
});

test("a retry voids what had streamed", () => {
  const feed = after(
    view([]),
    { live: live({ seq: 1, text: "Half" }) },
    { live: live({ seq: 2, append: false, retryAt: 9 }) },
  );
  expect(feed.live).toMatchObject({ text: "", retryAt: 9 });
});

test("a stored answer takes the place of its own stream, and of no other", () => {
  const streaming = view([], { live: live({ text: "Hello" }) });
  expect(after(streaming, { entry: entry(1, "assistant", [text("Hello")]) }).live.text).toBe("");
  expect(after(streaming, { entry: entry(1, "assistant", [text("Earlier")]) }).live.text).toBe("Hello");
});

test("an older page joins once", () => {
  const older = { entries: [said(1), said(2)], hasOlder: false, hasNewer: true };
  const feed = after(view([said(3)]), { older }, { older });
  expect(ids(feed)).toEqual([1, 2, 3]);
  expect(feed.page.hasNewer).toBe(false);
});

test("entries that come while the middle is shown wait until paging reaches them", () => {
  const middle = view([], { page: { entries: [said(1)], hasOlder: false, hasNewer: true } });
  const waiting = after(middle, { entry: said(3) }, { entry: said(4) });
  expect(ids(waiting)).toEqual([1]);
  const newer = { entries: [said(2), said(3)], hasOlder: true, hasNewer: false };
  expect(ids(updateFeed(waiting, { newer }))).toEqual([1, 2, 3, 4]);
});

test("events during Open are kept, without repeats or those of other sessions", async () => {
  const opening = later<View>();
  const { emit } = fakeBackend({ Sessions: { Open: () => opening.promise } });
  const { result } = renderHook(() => useFeed(1, null));
  emit("entry", said(1));
  emit("entry", said(2));
  emit("entry", { ...said(3), session: 2 });
  await act(async () => {
    opening.resolve(view([said(1)]));
    await opening.promise;
  });
  expect(ids(result.current.opened?.feed)).toEqual([1, 2]);
});
