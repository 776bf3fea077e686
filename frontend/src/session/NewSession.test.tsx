import { QueryClientProvider } from "@tanstack/react-query";
import { render, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import { cache } from "../api/cache";
import { fakeBackend } from "../testing/backend";
import { session } from "../testing/samples";
import { NewSession } from "./NewSession";

vi.mock("../composer/Composer", () => ({ Composer: () => null }));

test("the last folder outlasts a message to the Assistant and a phone task", async () => {
  const used = (updatedAt: number, kind: string, folder: string) =>
    session({ id: updatedAt, updatedAt, settings: { ...session().settings, kind, folder } });
  const all = [used(1, "folder", "/old"), used(2, "folder", "/last"), used(3, "assistant", ""), used(4, "task", "")];
  fakeBackend({
    Sessions: {
      List: () => Promise.resolve(all),
      Draft: () => Promise.resolve(""),
      DraftPictures: () => Promise.resolve([]),
    },
  });
  render(
    <QueryClientProvider client={cache}>
      <NewSession />
    </QueryClientProvider>,
  );
  expect((await screen.findByRole("button", { name: "Folder: /last" })).textContent).toBe("/last");
});
