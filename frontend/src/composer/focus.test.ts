import { afterEach, expect, test } from "vitest";

import { focusComposerAfter } from "./focus";

afterEach(() => document.body.replaceChildren());

test.each([
  { meanwhile: "nothing happens", act: () => undefined, focused: "message" },
  { meanwhile: "the button goes", act: () => document.getElementById("allow")?.remove(), focused: "message" },
  { meanwhile: "the person opens a menu", act: () => document.getElementById("menu")?.focus(), focused: "menu" },
])("when $meanwhile before the reply, the focus ends on $focused", async ({ act, focused }) => {
  document.body.append(
    ...["allow", "menu", "message"].map((id) => Object.assign(document.createElement("input"), { id })),
  );
  document.getElementById("allow")?.focus();
  const done = focusComposerAfter(Promise.resolve());
  act();
  await done;
  expect(document.activeElement?.id).toBe(focused);
});
