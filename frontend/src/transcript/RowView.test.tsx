import { act, screen } from "@testing-library/react";
import { test } from "vitest";

import { fakeBackend } from "../testing/backend";
import { entry, text } from "../testing/samples";
import { show } from "../testing/show";
import { RowView } from "./RowView";

test("a guest's message has their name as it is now", async () => {
  let name = "Sam";
  const { emit } = fakeBackend({ Spend: { Payers: () => Promise.resolve([{ id: "p-1", name }]) } });
  const row = { kind: "user" as const, key: "1", entry: entry(1, "user", [text("Hi")], { sender: "p-1" }) };
  show(<RowView row={row} found={0} live={null} stalled={false} />);
  await screen.findByText("Sam");
  name = "Sam (removed)";
  act(() => emit("people", {}));
  await screen.findByText("Sam (removed)");
});
