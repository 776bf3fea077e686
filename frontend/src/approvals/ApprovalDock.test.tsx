import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { act, fireEvent, render, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import type { Approval } from "../api";
import { queries } from "../api/queries";
import { fakeBackend, later } from "../testing/backend";
import { ApprovalDock } from "./ApprovalDock";

const approval: Approval = {
  ...{ id: "a", session: 1, title: "", folder: "", summary: "", reason: "It writes." },
  call: { id: "c", name: "bash", arguments: "{}" },
  effect: { kind: "command", command: "touch a" },
};

test("a card that has just appeared takes no answer, and Esc in it does not reach the run", async () => {
  const Answer = vi.fn(() => Promise.resolve());
  fakeBackend({ Approvals: { Answer, List: () => later().promise }, Window: { About: () => later().promise } });
  const client = new QueryClient();
  client.setQueryData(queries.approvals.queryKey, [approval]);
  client.setQueryData(queries.sessions.queryKey, []);
  vi.useFakeTimers();
  render(
    <QueryClientProvider client={client}>
      <ApprovalDock session={1} />
    </QueryClientProvider>,
  );
  fireEvent.click(screen.getByText("Allow"));
  fireEvent.click(screen.getByText("Deny"));
  await act(() => vi.advanceTimersByTimeAsync(1000));
  expect(Answer).not.toHaveBeenCalled();

  vi.useRealTimers();
  const leftToTheRun = fireEvent.keyDown(screen.getByLabelText("Note to go with a denial"), { key: "Escape" });
  expect(leftToTheRun).toBe(false);
  fireEvent.click(screen.getByText("Allow"));
  await waitFor(() => expect(Answer).toHaveBeenCalledExactlyOnceWith("a", { allow: true, scope: "", note: "" }));
});

test("the dock shows a grandchild's approval under its name, and no stranger's", async () => {
  const Answer = vi.fn(() => Promise.resolve());
  fakeBackend({ Approvals: { Answer }, Window: { About: () => later().promise } });
  const client = new QueryClient();
  const family = [1, 2, 3, 4].map((id) => ({ id, parent: id === 4 ? 0 : id - 1 }));
  const effect = { kind: "phoneCommand", command: "pm clear a" };
  client.setQueryData(["sessions"], family);
  client.setQueryData(queries.approvals.queryKey, [
    { ...approval, session: 4 },
    { ...approval, id: "b", session: 3, title: "Tidy up", scopes: ["session", "always"], effect },
  ]);
  render(
    <QueryClientProvider client={client}>
      <ApprovalDock session={1} />
    </QueryClientProvider>,
  );
  const card = screen.getByLabelText("Approval").textContent;
  expect(card).toMatch(/Run this command on the phone\?.*From “Tidy up”pm clear a/);
  expect(card).not.toContain("more");
  const always = screen.getByText<HTMLButtonElement>("Always allow");
  await waitFor(() => expect(always.disabled).toBe(false), { timeout: 10_000 });
  fireEvent.click(always);
  expect(Answer).toHaveBeenCalledExactlyOnceWith("b", { allow: true, scope: "always", note: "" });
});
