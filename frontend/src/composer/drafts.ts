import { useEffect } from "react";
import { create } from "zustand";

import { Sessions } from "../api";
import { attempt } from "../ui/toast";

export interface Draft {
  text: string;
  /** Data URLs of pictures, and of other files: see `fileNameOf`. */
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
  if (after.pictures.length !== before.pictures.length || after.pictures.some((url, i) => url !== before.pictures[i])) {
    save(() => Sessions.SaveDraftPictures(session, after.pictures));
  }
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

/** Adds a message that was taken back to what is being written. */
export function restoreDraft(session: number, unsent: Draft) {
  changeDraft(session, ({ text, pictures }) => ({
    text: [text, unsent.text].filter(Boolean).join("\n"),
    pictures: [...new Set([...pictures, ...unsent.pictures])],
  }));
  saveDrafts();
}

/** Adds text after what is there, which may not have been read yet. */
export async function appendToDraft(session: number, more: string, between: string) {
  if (!useDrafts.getState()[session]) await load(session);
  changeDraft(session, ({ text }) => ({ text: text + (/\S$/.test(text) ? between : "") + more }));
}

/** Quit is a shortcut that the page never hears of. */
function saveBeforeShortcut({ key }: KeyboardEvent) {
  if (key === "Control" || key === "Meta") saveDrafts();
}

async function load(session: number) {
  const [text, pictures] = await Promise.all([Sessions.Draft(session), Sessions.DraftPictures(session)]);
  // What was typed or attached meanwhile wins.
  useDrafts.setState(({ [session]: begun = empty }) => ({
    [session]: { text: begun.text || text, pictures: begun.pictures.length > 0 ? begun.pictures : pictures },
  }));
}

function save(call: () => Promise<unknown>) {
  saving = saving.then(call, call);
  attempt(saving);
}

function saveDrafts() {
  clearTimeout(timer);
  timer = undefined;
  for (const [session, text] of unsaved) save(() => Sessions.SaveDraft(session, text));
  unsaved.clear();
}
