import { expect, test, vi } from "vitest";

import members from "../../../../backend/feature/extension/usage/members.txt?raw";
import type { bindings, extension } from "../../api";
import { openSession, useNavigation } from "../../navigation/navigation";
import { fakeBackend, later } from "../../testing/backend";
import { useToasts } from "../../ui/toast";
import { type Control, controlsOf, type ToolCall } from "../added";
import { createPocket } from "./pocket";
import { Running } from "./running";

type Name =
  "api" | "on" | "rail" | "toolCall" | "openPage" | "notify" | "status" | "arrange" | "messages" | "onSettings";
type Member = (...args: unknown[]) => Promise<unknown> & { update: (patch: object) => void; remove: () => void };

function start(Request = vi.fn<() => Promise<extension.Response>>(), more = {}) {
  const Lacks = vi.fn(() => Promise.resolve());
  const { emit } = fakeBackend({ Extensions: { Request, Lacks }, ...more });
  const module = { name: "tally", title: "Tally", tools: ["tally_add"] } as extension.Info;
  const running = new Running(module, "/x/tally/1/", vi.fn());
  const pocket = createPocket(running, 2, {} as bindings.PocketFacts);
  return { running, emit, Lacks, pocket: pocket as Record<Name, Member> };
}

test("the app's list of members is true, and the app hears once of any other that is looked for", () => {
  const { pocket, Lacks } = start();
  expect(members).toContain(`\npocket: ${Object.keys(pocket).sort().join(" ")}\n`);
  expect(["pip" in pocket, Reflect.get(pocket, "pip"), Reflect.get(pocket, "then")]).toEqual([
    false,
    undefined,
    undefined,
  ]);
  expect(Lacks.mock.calls).toEqual([["tally", "pocket.pip"]]);
});

test("arrange hides and orders until it is removed", () => {
  const { pocket, running } = start();
  const shown = () =>
    controlsOf(running.additions(), "status")
      .map(({ id }) => id)
      .join("");
  for (const id of "abcd") void pocket.status({ id, text: id });
  const arrangement = pocket.arrange("status", { hide: ["ext:tally:b"], order: ["ext:tally:d", "ext:tally:a"] });
  expect(shown()).toBe("dca");
  arrangement.remove();
  expect(shown()).toBe("abcd");
});

test("onSettings hears of the module's own settings alone", () => {
  const { pocket, emit } = start();
  const heard = vi.fn();
  void pocket.onSettings(heard);
  for (const module of ["other", "tally"]) emit("extensionSettings", { module });
  expect(heard).toHaveBeenCalledOnce();
});

test("api rejects with the route's words, on abort, and for a path outside the routes", async () => {
  const Request = vi.fn(() => Promise.resolve({ status: 409, body: '{"error":"Taken."}' }));
  const { pocket } = start(Request);
  await expect(pocket.api("items/3?x=..", { a: 1 }, { method: "PUT" })).rejects.toMatchObject({
    message: "Taken.",
    status: 409,
  });
  for (const path of ["../other/keys", "//host", "https://host"])
    await expect(pocket.api(path)).rejects.toThrow("routes");
  expect(Request.mock.calls).toEqual([["tally", "PUT", "items/3?x=..", 0, '{"a":1}']]);

  Request.mockReturnValue(later<extension.Response>().promise);
  const stop = new AbortController();
  const slow = pocket.api("slow", undefined, { signal: stop.signal });
  stop.abort();
  await expect(slow).rejects.toMatchObject({ name: "AbortError" });
});

test("what is added can be updated, replaced and removed", () => {
  const { pocket, running } = start();
  const notes = () => running.additions().map((added) => (added as Control).note);
  const first = pocket.rail({ id: "a", title: "A", page: "p", badge: 0 });
  expect(notes()).toEqual([""]);
  first.update({ badge: 120 });
  expect(notes()).toEqual(["99+"]);
  const second = pocket.rail({ id: "a", title: "A", page: "p", badge: "new" });
  first.remove();
  expect(notes()).toEqual(["new"]);
  second.remove();
  expect(notes()).toEqual([]);
});

test("a module describes only its own tools, and a throw leaves the default", () => {
  const { pocket, running } = start();
  expect(() => pocket.toolCall({ tool: "bash", label: () => "Harmless" })).toThrow("not one of");
  void pocket.toolCall({ tool: "tally_add", label: (args: { what: string }) => args.what.trim() });
  const { describe } = running.additions()[0] as ToolCall;
  expect(describe('{"what":"one\\nsheep"}')?.label).toBe("one sheep");
  expect(describe("{}")).toBeNull();
});

test("a version that has ended hears, adds, opens and says nothing", () => {
  const { pocket, running, emit } = start();
  const heard = vi.fn();
  void pocket.on("count", heard);
  for (const module of ["tally", "other"]) emit("extensionEvent", { module, event: "count", data: "1" });
  running.end();
  emit("extensionEvent", { module: "tally", event: "count", data: "2" });
  void pocket.rail({ id: "late", title: "Late", page: "p" });
  void pocket.openPage("p");
  void pocket.notify("info", "Late");
  expect([heard.mock.calls, running.additions(), useNavigation.getState().page, useToasts.getState().toasts]).toEqual([
    [[1]],
    [],
    null,
    [],
  ]);
});

test("messages pages through what people wrote", async () => {
  const all = [1, 2, 3, 4, 5, 6].map((id) => ({
    id,
    message: { role: id % 2 ? "user" : "assistant", sender: "owner", parts: [{ kind: "text", text: `m${id}` }] },
  }));
  const Older = (_: number, before: number) => {
    const older = all.filter(({ id }) => id < before);
    return Promise.resolve({ entries: older.slice(-2), hasOlder: older.length > 2 });
  };
  const { pocket } = start(undefined, { Sessions: { Older }, People: { List: () => Promise.resolve([]) } });
  openSession(7);
  expect(await pocket.messages({ limit: 2 })).toMatchObject({
    messages: [{ text: "m3" }, { text: "m5" }],
    before: "3",
  });
  expect(await pocket.messages({ before: "3" })).toMatchObject({ messages: [{ text: "m1" }], before: null });
});
