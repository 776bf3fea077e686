import htm from "htm";
import { Fragment, h } from "preact";
import { useCallback, useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";

import { type bindings, Extensions } from "../../api";
import { listen } from "../../api/events";
import { failureOf } from "../../api/failure";
import { parseObject } from "../../api/json";
import { openSession, useNavigation } from "../../navigation/navigation";
import { levelOf } from "../../ui/Callout";
import { adders } from "./adders";
import { conversationId, insertText, messages, onConversation, reveal } from "./conversation";
import { pieces } from "./pieces";
import type { Running } from "./running";
import { closePage, closePanel, closeSheet, openPage, openPanel, openSheet } from "./surfaces";

const hooks = { useCallback, useEffect, useLayoutEffect, useMemo, useReducer, useRef, useState };

/** The argument of a browser module's default export. */
export function createPocket(running: Running, version: number, { me, pocketVersion }: bindings.PocketFacts): object {
  const { name, title } = running.module;
  const whileRunning =
    <Args extends unknown[]>(act: (...args: Args) => void) =>
    (...args: Args) => {
      if (!running.ended) act(...args);
    };
  const pocket: object = {
    ...{ version, pocketVersion, module: name, title, h, html: htm.bind(h), Fragment, ...hooks, ...pieces },
    ...adders(running, () => pocket),
    me: () => ({ ...me }),
    ...{ conversationId, messages, insertText: whileRunning(insertText) },
    onConversation: (listener: (id: number | null) => unknown) => onConversation(running, listener),
    reveal: (id: unknown) => reveal(running, id),
    settings: () => settingsOf(name),
    onSettings: (run: () => unknown) =>
      running.onEnd(listen("extensionSettings", ({ module }) => module === name && running.attempt(run))),
    openConversation: whileRunning((id: unknown) => {
      if (!/^[1-9]\d*$/.test(String(id))) throw new Error("A conversation's id is a whole number above 0.");
      if (useNavigation.getState().session !== Number(id)) closeSheet(name);
      openSession(Number(id));
    }),
    api: (path: string, body?: object, options?: CallOptions) => call(name, path, body, options),
    on: (wanted: string, run: (data: unknown) => unknown) =>
      running.onEnd(
        listen("extensionEvent", ({ module, event, data }) => {
          if (module === name && event === wanted) running.attempt(() => run(JSON.parse(data || "null")));
        }),
      ),
    openPage: whileRunning((id: string) => openPage(name, id)),
    closePage: whileRunning(() => closePage(name)),
    openSheet: whileRunning((id: string, props?: object) => openSheet(name, id, props)),
    closeSheet: whileRunning(() => closeSheet(name)),
    openPanel: whileRunning((id: string) => openPanel(name, id)),
    closePanel: whileRunning(() => closePanel(name)),
    notify: (level: string, message: string) => running.notify(levelOf(level), message),
    style: whileRunning((path: string) => addStyle(running, path)),
    onDispose: (dispose: () => void) => void running.onEnd(dispose),
  };
  return watched(pocket, running);
}

/** What Sidepocket lacks is absent, so a module can test for it. But the app hears of it: many then do nothing. */
function watched(pocket: object, running: Running): object {
  const note = (plain: object, key: string | symbol) => {
    if (typeof key === "string" && !(key in plain) && !/^(then$|toJSON$|\W|_)/.test(key))
      running.lacks(`pocket.${key}`);
    return plain;
  };
  const traps: ProxyHandler<object> = {
    get: (plain, key): unknown => Reflect.get(note(plain, key), key),
    has: (plain, key) => key in note(plain, key),
  };
  return Object.setPrototypeOf(pocket, new Proxy({}, traps)) as object;
}

/** A secret's value never reaches the page. */
async function settingsOf(module: string) {
  const fields = (await Extensions.List()).find(({ name }) => name === module)?.settings ?? [];
  const values = fields.flatMap(({ name, secret, value }) => (secret ? [] : [[name, JSON.parse(value)] as const]));
  return { fields, values: Object.fromEntries(values), set: fields.filter(({ set }) => set).map(({ name }) => name) };
}

function leavesItsFolder(path: string): boolean {
  return /^\/\/|^\w+:|\\|(^|\/)\.\.?(\/|$)/.test(path.replace(/\?.*/s, ""));
}

interface CallOptions {
  method?: string;
  signal?: AbortSignal;
}

async function call(module: string, path: string, body?: object, { method, signal }: CallOptions = {}) {
  if (leavesItsFolder(path)) throw new Error(`${path} is not one of the module's routes.`);
  signal?.throwIfAborted();
  const { session } = useNavigation.getState();
  const [verb, sent] = body === undefined ? ["GET", ""] : ["POST", JSON.stringify(body)];
  const answer = await new Promise<{ status: number; body: string }>((resolve, reject) => {
    const abort = () => reject(signal?.reason as Error);
    signal?.addEventListener("abort", abort);
    void Extensions.Request(module, method ?? verb, path.replace(/^\//, ""), session, sent)
      .then(resolve, (error: unknown) => reject(new Error(failureOf(error).message)))
      .finally(() => signal?.removeEventListener("abort", abort));
  });
  if (answer.status < 400) return JSON.parse(answer.body || "null") as unknown;
  throw Object.assign(new Error(String(parseObject(answer.body).error)), { status: answer.status });
}

function addStyle(running: Running, path: string) {
  const file = path.replace(/^\.\//, "");
  if (leavesItsFolder(file)) throw new Error(`${path} is not in the module's folder.`);
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: running.base + file });
  link.onerror = () => running.notify("error", `${running.module.name} has no stylesheet ${path}.`);
  document.head.append(link);
  running.onEnd(() => link.remove());
}
