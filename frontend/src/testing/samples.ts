import type { Entry, Live, Message, Part, Session, View } from "../api";

export function entry(id: number, role: string, parts: Part[], rest: Partial<Message> = {}): Entry {
  return { id, session: 1, createdAt: 0, message: { role, parts, ...rest } };
}

export function text(words: string): Part {
  return { kind: "text", text: words };
}

export function call(id: string, name: string, fields: object): Part {
  return { kind: "call", call: { id, name, arguments: JSON.stringify(fields) } };
}

export function result(id: number, callId: string, name: string, isError = false): Entry {
  return entry(id, "tool", [text("Done.")], { result: { callId, name, isError } });
}

export function live(fields: Partial<Live> = {}): Live {
  const texts = { thinking: "", text: "", callId: "", output: "", status: "", retryReason: "" };
  return { session: 1, seq: 0, append: true, retryAt: 0, ...texts, ...fields };
}

export function session(fields: Partial<Session> = {}): Session {
  const settings = { kind: "folder", folder: "/project", phone: "", model: "a/b", thinking: "off", mode: "ask" };
  const numbers = { parent: 0, cost: 0, contextTokens: 0, contextWindow: 0, createdAt: 0, updatedAt: 0 };
  const flags = { unread: false, archived: false, unpriced: false };
  return { id: 1, title: "", state: "idle", settings, ...numbers, ...flags, ...fields };
}

export function view(entries: Entry[], fields: Partial<View> = {}): View {
  const page = { entries, hasOlder: false, hasNewer: false };
  return { session: session(), page, queue: { session: 1, messages: [] }, live: live(), ...fields };
}
