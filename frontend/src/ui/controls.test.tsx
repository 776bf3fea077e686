import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { fireEvent, render, screen, waitFor } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { useState } from "react";
import { expect, test, vi } from "vitest";

import { goTo, useNavigation } from "../navigation/navigation";
import { Button } from "./Button";
import { Problem } from "./Callout";
import { Dialog } from "./Dialog";
import { Field, Form, Input } from "./Form";
import { NumberItem } from "./NumberItem";
import { readDecimal, readWhole } from "./numbers";
import { Switch } from "./Switch";

test("a double click or a held Enter has one effect, except on a button that repeats", async () => {
  const [once, sent, switched, stepped] = [vi.fn(), vi.fn(), vi.fn(), vi.fn()];
  render(
    <>
      <Button onClick={once}>Try now</Button>
      <Form onSubmit={sent}>
        <Button type="submit">Save</Button>
      </Form>
      <Switch label="Sandbox" checked={false} onChange={switched} />
      <Button repeats onClick={stepped}>
        Larger
      </Button>
    </>,
  );
  for (const control of [...screen.getAllByRole("button"), screen.getByRole("switch")]) {
    await userEvent.dblClick(control);
    await userEvent.keyboard("{Enter>3/}");
  }
  expect([once, sent, switched, stepped].map(({ mock }) => mock.calls.length)).toEqual([2, 2, 2, 5]);
});

function Paste({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  return (
    <Dialog title="Add" className="prompt" onClose={onClose}>
      <Form onSubmit={() => setError(text === "wrong" ? "That is wrong." : "")}>
        <Input label="Block" value={text} onChange={setText} />
        <Problem error={error} />
      </Form>
    </Dialog>
  );
}

const clickOutside = () => fireEvent.mouseDown(document.querySelector(".scrim") ?? document.body, { detail: 1 });

test("a click outside a dialog and Escape ask before they drop what was pasted", async () => {
  const onClose = vi.fn();
  render(<Paste onClose={onClose} />);
  await userEvent.paste("a long block");
  clickOutside();
  await userEvent.click(screen.getByText("Keep editing"));
  await userEvent.keyboard("{Escape}{Escape}");
  expect([screen.getByLabelText<HTMLInputElement>("Block").value, onClose.mock.calls]).toEqual(["a long block", []]);
  await userEvent.keyboard("{Escape}");
  await userEvent.click(screen.getByText("Discard"));
  expect(onClose).toHaveBeenCalledOnce();
});

test("a shortcut or the tray asks too, also about a field outside a form", async () => {
  const onClose = vi.fn();
  render(
    <Dialog title="Bring back" className="prompt" onClose={onClose}>
      <Field label="Message" onChange={vi.fn()} />
    </Dialog>,
  );
  await userEvent.keyboard("Tidy up");
  goTo({ screen: "session", session: 7 });
  await waitFor(() => expect(document.activeElement?.textContent).toBe("Keep editing"));
  expect(useNavigation.getState().session).toBe(0);
  await userEvent.keyboard("{Tab}{Enter}");
  expect([useNavigation.getState().session, onClose.mock.calls.length]).toEqual([7, 1]);
});

test.each([
  ["{Shift}", 1],
  ["a{Backspace}", 1],
  ["saved{Enter}", 1],
  ["saved{Enter} and more", 0],
  ["wrong{Enter}", 0],
])("after the keys %s, a click outside closes the dialog %d times", async (keys, times) => {
  const onClose = vi.fn();
  render(<Paste onClose={onClose} />);
  await userEvent.keyboard(keys);
  clickOutside();
  expect(onClose).toHaveBeenCalledTimes(times);
});

test("a number is read as people write it, and never guessed", () => {
  expect(["0", " 150,000", "1.000.000", "1 000"].map(readWhole)).toEqual([0, 150_000, 1e6, 1000]);
  expect(["-2", "2,5", ".5"].map(readDecimal)).toEqual([-2, 2.5, 0.5]);
  for (const text of ["", "2.5", "1,2,3", "1,000.000", "1e3", "0x10", "-1"]) expect(readWhole(text)).toBeUndefined();
  for (const text of ["", "1,2,3", "1,250", "1e3", "0x10", "Infinity"]) expect(readDecimal(text)).toBeUndefined();
});

test("a step limit of 2.5 is refused in plain words, and an emptied box saves nothing", async () => {
  const onSave = vi.fn(() => Promise.resolve());
  render(
    <QueryClientProvider client={new QueryClient()}>
      <NumberItem title="Step limit" detail="" value={50} onSave={onSave} />
    </QueryClientProvider>,
  );
  const box = screen.getByLabelText<HTMLInputElement>("Step limit");
  await userEvent.type(box, "{Control>}a{/Control}2.5{Enter}");
  expect((await screen.findByRole("alert")).textContent).toBe("“2.5” is not a whole number. Type one such as 50.");
  await userEvent.type(box, "{Control>}a{/Control}{Backspace}{Enter}");
  expect(box.value).toBe("50");
  await userEvent.type(box, "{Control>}a{/Control}1,000{Enter}");
  expect(onSave.mock.calls).toEqual([[1000]]);
});
