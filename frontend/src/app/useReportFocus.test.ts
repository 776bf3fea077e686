import { act, renderHook, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import { fakeBackend } from "../testing/backend";
import { useReportFocus } from "./useReportFocus";

test("the backend ends with the latest report, even when an earlier one is slow", async () => {
  const heard: boolean[] = [];
  fakeBackend({
    Window: {
      async SetFocused(focused: boolean) {
        if (!focused) await new Promise((resolve) => setTimeout(resolve, 20));
        heard.push(focused);
      },
    },
  });
  const hasFocus = vi.spyOn(document, "hasFocus").mockReturnValue(false);
  renderHook(useReportFocus);
  hasFocus.mockReturnValue(true);
  act(() => void window.dispatchEvent(new Event("focus")));
  await waitFor(() => expect(heard).toHaveLength(2));
  expect(heard).toEqual([false, true]);
});
