// The members of pocket that concern the session on the screen.
import { type Entry, People, Sessions } from "../../api";
import { textOf } from "../../api/message";
import { appendToDraft } from "../../composer/drafts";
import { focusComposer } from "../../composer/focus";
import { openSession, useNavigation } from "../../navigation/navigation";
import { attempt } from "../../ui/toast";
import type { Running } from "./running";
import { closeSheet } from "./surfaces";

const longestMessage = 1000;

export const conversationId = () => useNavigation.getState().session || null;

export function onConversation(running: Running, listener: (id: number | null) => unknown) {
  const tell = () => running.attempt(() => listener(conversationId()));
  if (!running.ended) tell();
  return running.onEnd(useNavigation.subscribe((now, before) => now.session !== before.session && tell()));
}

export function insertText(text: unknown, options?: { inline?: boolean }) {
  if (typeof text !== "string") throw new Error("insertText needs text.");
  attempt(appendToDraft(useNavigation.getState().session, text, options?.inline ? " " : "\n").then(focusComposer));
}

interface Wanted {
  before?: string | null;
  limit?: number;
  signal?: AbortSignal;
}

/** A page of what people wrote, oldest first. */
export async function messages({ before, limit = 50, signal }: Wanted = {}) {
  const session = conversationId();
  const most = Math.min(Math.max(Math.floor(limit) || 1, 1), 200);
  const found: Entry[] = [];
  for (let cursor = Number(before ?? Number.MAX_SAFE_INTEGER); session && cursor && found.length <= most;) {
    const { entries, hasOlder } = await Sessions.Older(session, cursor);
    signal?.throwIfAborted();
    found.unshift(...entries.filter(({ message }) => message.role === "user" && message.sender && !message.via));
    cursor = hasOlder ? (entries[0]?.id ?? 0) : 0;
  }
  const people = found.length > 0 ? await People.List() : [];
  const page = found.slice(-most).map(({ id, message, createdAt }) => ({
    id: String(id),
    text: textOf(message).slice(0, longestMessage),
    clipped: textOf(message).length > longestMessage,
    by: { id: message.sender, name: people.find((person) => person.id === message.sender)?.name ?? null },
    at: createdAt,
  }));
  return { conversationId: session, messages: page, before: found.length > most ? page[0]?.id : null };
}

export async function reveal(running: Running, id: unknown): Promise<boolean> {
  const session = conversationId();
  if (!session || !/^[1-9]\d*$/.test(String(id))) return false;
  const { entries } = await Sessions.Older(session, Number(id) + 1);
  if (running.ended || conversationId() !== session || entries.at(-1)?.id !== Number(id)) return false;
  closeSheet(running.module.name);
  openSession(session, Number(id));
  return true;
}
