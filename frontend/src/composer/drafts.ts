import { useEffect } from "react";
import { create } from "zustand";

import { Sessions } from "../api";
import { attempt } from "../ui/toast";

export interface Draft {
  text: string;
  /** Data URLs. Unlike the text, they last only until the app quits. */
  pictures: string[];
}

const empty: Draft = { text: "", pictures: [] };
const saveDelay = 300;

const useDrafts = create<Record<number, Draft | undefined>>(() => ({}));
const unsaved = new Map<number, string>();
let timer: ReturnType<typeof setTimeout> | undefined;
/** Calls to the backend run side by side, so each save waits for the one before. */
let saving: Promise<unknown> = Promise.resolve();

/** The unsent message of a session, or of the new-session screen for 0. */
export function useDraft(session: number): Draft {
  useEffect(() => {
    if (!useDrafts.getState()[session]) attempt(load(session));
    window.addEventListener("blur", saveDrafts);
    window.addEventListener("keydown", saveBeforeShortcut);
    return () => {
      window.removeEventListener("keydown", saveBeforeShortcut);
      window.removeEventListener("blur", saveDrafts);
      saveDrafts();
    };
  }, [session]);
  return useDrafts((drafts) => drafts[session] ?? empty);
}

export function changeDraft(session: number, change: (draft: Draft) => Partial<Draft>) {
  const before = useDrafts.getState()[session] ?? empty;
  const after = { ...before, ...change(before) };
  useDrafts.setState({ [session]: after });
  if (after.text === before.text) return;
  unsaved.set(session, after.text);
  timer ??= setTimeout(saveDrafts, saveDelay);
}

/** Takes out what was sent. Whatever the person has added since stays, in the session that got the message. */
export function clearSent(session: number, sent: Draft, recipient: number) {
  const { text, pictures } = useDrafts.getState()[session] ?? empty;
  changeDraft(session, () => empty);
  changeDraft(recipient, () => ({
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    pictures: pictures.filter((picture) => !sent.pictures.includes(picture)),
  }));
  saveDrafts();
}

/** Quit is a shortcut that the page never hears of. */
function saveBeforeShortcut({ key }: KeyboardEvent) {
  if (key === "Control" || key === "Meta") saveDrafts();
}

async function load(session: number) {
  const text = await Sessions.Draft(session);
  // Typing that began meanwhile wins.
  useDrafts.setState((drafts) => ({ [session]: drafts[session] ?? { ...empty, text } }));
}

function saveDrafts() {
  clearTimeout(timer);
  timer = undefined;
  for (const [session, text] of unsaved) {
    const save = () => Sessions.SaveDraft(session, text);
    saving = saving.then(save, save);
    attempt(saving);
  }
  unsaved.clear();
}
