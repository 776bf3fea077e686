import { screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";

import type { Entry } from "../api";
import { cache } from "../api/cache";
import { Starters } from "../composer/Starters";
import { fakeBackend } from "../testing/backend";
import { entry, text, view } from "../testing/samples";
import { show } from "../testing/show";
import { ChatStarters } from "./ChatStarters";
import { WorkspaceFiles } from "./WorkspaceFiles";

const gives = (value: unknown) => () => Promise.resolve(value);

test("the workspace begins with what most people want, and calls no file missing", async () => {
  const files = [{ fileName: "BOOTSTRAP.md", missing: true }];
  fakeBackend({
    Window: { Settings: gives({}) },
    Workspace: {
      Files: gives(["BARE_SESSION_RESET_PROMPT.md", "BOOTSTRAP.md", "SOUL.md"]),
      Estimate: gives({ files, totalIncludedChars: 0, maxCharsTotal: 10 }),
      Open: gives({ name: "SOUL.md", text: "" }),
    },
  });
  show(<WorkspaceFiles />);
  await screen.findByRole("meter");
  const titles = screen.getAllByRole("radio").map((line) => line.textContent);
  expect(titles.slice(0, 3)).toEqual(["Personality", "About you", "Memory"]);
  expect(titles).toContain("First chat");
  expect(titles.join()).not.toMatch(/missing|\.md/);
});

const said = (role: string, meta = {}) => entry(1, role, [text("Words")], { meta });
const introductions = [said("user"), said("assistant", { onboarding: {} })];

test.each<[string, Entry[], boolean, number]>([
  ["an empty chat", [], true, 3],
  ["the introductions", introductions, true, 0],
  ["the end of the introductions", introductions, false, 3],
  ["a chat in use", [...introductions, said("user"), said("assistant")], false, 0],
  ["a fresh start", [said("user"), said("summary", { fresh: true }), said("assistant")], false, 3],
])("things to try at %s", async (_, entries, due, count) => {
  fakeBackend({ Assistant: { Onboarding: gives(due) }, Sessions: { Draft: gives(""), DraftPictures: gives([]) } });
  show(<ChatStarters session={1} page={view(entries).page} />);
  await waitFor(() => expect([cache.isFetching(), screen.queryAllByRole("button").length]).toEqual([0, count]));
});

test("a thing to try becomes the draft, and is not sent", async () => {
  let draft = "";
  const SaveDraft = (_: number, typed: string) => Promise.resolve((draft = typed));
  fakeBackend({ Sessions: { Draft: gives(""), DraftPictures: gives([]), SaveDraft } });
  show(<Starters session={0} kind="task" />);
  expect(screen.getAllByRole("button")).toHaveLength(3);
  await userEvent.click(screen.getByText("Turn on dark mode"));
  await waitFor(() => expect(draft).toBe("Turn on dark mode"));
  expect(screen.queryByRole("button")).toBeNull();
});
