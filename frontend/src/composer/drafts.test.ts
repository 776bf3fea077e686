import { expect, test, vi } from "vitest";

import { fakeBackend } from "../testing/backend";
import { changeDraft, clearSent } from "./drafts";

test("what is typed while a session starts moves into that session", async () => {
  const saved = new Map<number, string>();
  fakeBackend({ Sessions: { SaveDraft: (id: number, text: string) => Promise.resolve(saved.set(id, text)) } });
  changeDraft(0, () => ({ text: "first and more" }));
  clearSent(0, { text: "first", pictures: [] }, 7);
  await vi.waitUntil(() => saved.size === 2, 30_000);
  expect(Object.fromEntries(saved)).toEqual({ 0: "", 7: " and more" });
});
