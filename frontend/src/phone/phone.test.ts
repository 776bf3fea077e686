import { act, renderHook } from "@testing-library/react";
import { expect, test, vi } from "vitest";

import type { phone } from "../api";
import { fakeBackend } from "../testing/backend";
import { gestureOf, inputQueue } from "./input";
import { useLiveScreen } from "./useLiveScreen";

test("a stroke is a tap, a hold, a swipe or a drag by when it moved", () => {
  const of = (moved: number | null, ended: number) =>
    gestureOf({ from: { x: 50, y: 100 }, to: { x: 100, y: 0 }, began: 0, moved, ended }, { width: 100, height: 200 });
  expect([of(null, 80), of(null, 600), of(30, 900)].map(({ kind }) => kind)).toEqual(["tap", "hold", "swipe"]);
  expect(of(600, 900)).toEqual({
    kind: "drag",
    from: { x: 0.5, y: 0.5 },
    to: { x: 1, y: 0 },
    landscape: false,
    durationMs: 300,
  });
});

test("inputs keep their order, letters join, and a failure drops what follows", async () => {
  const sent: (string | undefined)[] = [];
  const onError = vi.fn();
  const enqueue = inputQueue(({ text }: phone.Input) => {
    sent.push(text);
    return text === "DEL" ? Promise.reject(new Error("gone")) : Promise.resolve();
  }, onError);
  for (const text of ["a", "b", "c", "DEL", "d"]) enqueue({ kind: text === "DEL" ? "key" : "text", text });
  await vi.waitFor(() => expect(onError).toHaveBeenCalledOnce());
  enqueue({ kind: "text", text: "e" });
  expect(sent).toEqual(["a", "bc", "DEL", "e"]);
});

test("the screen is captured one request at a time, and only while it can be seen", async () => {
  vi.useFakeTimers();
  const Screenshot = vi.fn(() => new Promise<string>((resolve) => setTimeout(resolve, 5000, "picture")));
  fakeBackend({ Phones: { Screenshot } });
  const hidden = vi.spyOn(document, "hidden", "get").mockReturnValue(false);
  const hide = (value: boolean) => {
    hidden.mockReturnValue(value);
    act(() => void document.dispatchEvent(new Event("visibilitychange")));
  };
  const callsAfter = async (time: number) => {
    await act(() => vi.advanceTimersByTimeAsync(time));
    return Screenshot.mock.calls.length;
  };
  const { result, unmount } = renderHook(() => useLiveScreen("a", true));
  hide(true);
  hide(false);
  expect(await callsAfter(4000)).toBe(1);
  expect(await callsAfter(2000)).toBe(2);
  expect(result.current.source).toBe("picture");
  hide(true);
  expect(await callsAfter(60_000)).toBe(2);
  hide(false);
  unmount();
  expect(await callsAfter(60_000)).toBe(3);
});
