import { renderHook } from "@testing-library/react";
import { expect, test } from "vitest";

import { openSession } from "../navigation/navigation";
import { fakeBackend } from "../testing/backend";
import { useToasts } from "../ui/toast";
import { useNoticeToasts } from "./useNoticeToasts";

test("only the app's notices and those of the session in view are toasted, and never quiet or withdrawn ones", () => {
  const { emit } = fakeBackend({});
  openSession(1);
  renderHook(useNoticeToasts);
  emit("notice", { level: "info", message: "app", session: 0 });
  emit("notice", { level: "error", message: "here", session: 1 });
  emit("notice", { level: "error", message: "elsewhere", session: 2 });
  emit("notice", { level: "info", message: "quiet", session: 1, quiet: true });
  expect(useToasts.getState().toasts.map(({ message }) => message)).toEqual(["app", "here"]);
  emit("notices", { withdrawn: ["here"] });
  expect(useToasts.getState().toasts.map(({ message }) => message)).toEqual(["app"]);
});
