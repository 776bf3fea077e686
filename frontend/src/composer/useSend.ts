import { useEffect, useRef, useState } from "react";
import { create } from "zustand";

import type { Outgoing, Receipt } from "../api";
import { type Failure, failureOf } from "../api/failure";
import { outgoing } from "./attachments";
import { clearSent, type Draft } from "./drafts";

/** Sends a message. It resolves to null when it asked the person something instead. */
export type Sender = (outgoing: Outgoing) => Promise<Receipt | null>;

/** What the last send left to show: why it failed, or a slash command's answer. */
type Outcome = { failure: Failure } | Pick<Receipt, "reply" | "card"> | null;

/** By session, since a command that begins one is answered in that one's composer. */
const useOutcomes = create<Record<number, Outcome | undefined>>(() => ({}));
const show = (session: number, outcome: Outcome) => useOutcomes.setState({ [session]: outcome });

/** Sends a draft, and clears it only once the backend has stored it. */
export function useSend(session: number, draft: Draft, onSend: Sender) {
  const [sending, setSending] = useState(false);
  const outcome = useOutcomes((outcomes) => outcomes[session] ?? null);
  const setOutcome = (next: Outcome) => show(session, next);
  useEffect(() => () => show(session, null), [session]);
  // The same draft keeps its key, so a second try cannot deliver it twice.
  const lastTry = useRef<{ draft: Draft; key: string }>(null);
  const sendable = draft.text.trim() !== "" || draft.pictures.length > 0;

  const deliver = async (steer: boolean) => {
    if (lastTry.current?.draft !== draft) lastTry.current = { draft, key: randomKey() };
    const { key } = lastTry.current;
    const receipt = await onSend({ key, steer, text: draft.text, ...outgoing(draft.pictures) });
    if (receipt) clearSent(session, draft, session || receipt.session);
    if (receipt?.reply) show(session || receipt.session, receipt);
  };

  const send = (steer: boolean) => {
    if (sending || !sendable) return;
    setSending(true);
    setOutcome(null);
    deliver(steer)
      .catch((error: unknown) => setOutcome({ failure: failureOf(error) }))
      .finally(() => setSending(false));
  };
  return { send, sendable, sending, outcome, dismiss: () => setOutcome(null) };
}

/** crypto.randomUUID exists only in a secure context, which the page is not on every system. */
function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
