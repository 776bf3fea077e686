import { screen } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { expect, test, vi } from "vitest";

import { fakeBackend } from "../testing/backend";
import { show } from "../testing/show";
import { AddServer } from "./ServerDialogs";

test("a pasted block is not dropped unasked while another way of adding is shown", async () => {
  fakeBackend({});
  const onClose = vi.fn();
  show(<AddServer onClose={onClose} />);
  await userEvent.click(screen.getByRole("textbox"));
  await userEvent.paste("a long block");
  await userEvent.click(screen.getByText("URL"));
  await userEvent.keyboard("{Escape}");
  screen.getByText("Keep editing");
  expect(onClose).not.toHaveBeenCalled();
});
