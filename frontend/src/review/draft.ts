import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";

import { Review, type review } from "../api";
import { followed } from "../api/queries";
import { attempt } from "../ui/toast";
import { type Line, numberOf } from "./rows";

const empty: review.Draft = { comments: [], message: "" };
const useDrafts = create<Record<number, review.Draft | undefined>>(() => ({}));

/** Reads the stored draft once. Nothing may be typed before that, or it would replace it. */
export function useStoredDraft(session: number) {
  return useQuery(
    followed(["reviewDraft", session], async () => {
      const stored = await Review.Draft(session);
      useDrafts.setState((drafts) => ({ [session]: drafts[session] ?? stored }));
      return true;
    }),
  );
}

export function useDraft<T>(session: number, part: (draft: review.Draft) => T): T {
  return useDrafts((drafts) => part(drafts[session] ?? empty));
}

export function draftOf(session: number): review.Draft {
  return useDrafts.getState()[session] ?? empty;
}

const unsaved = new Set<number>();
/** Calls to the backend run side by side, so each save waits for the one before. */
let saving: Promise<unknown> = Promise.resolve();

export function changeDraft(session: number, change: (draft: review.Draft) => Partial<review.Draft>) {
  useDrafts.setState({ [session]: { ...draftOf(session), ...change(draftOf(session)) } });
  if (unsaved.has(session)) return;
  unsaved.add(session);
  const save = () => {
    unsaved.delete(session);
    return Review.SaveDraft(session, draftOf(session));
  };
  attempt((saving = saving.then(save, save)));
}

export function isWritten(comment: review.Comment): boolean {
  return comment.text.trim() !== "";
}

/** The comment whose box takes the focus when it appears. */
export const justAdded = new Set<string>();

export function addComment(session: number, path: string, line: Line) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const comment = { id, path, line: numberOf(line), removed: line.kind === "removed", quote: line.text, text: "" };
  justAdded.add(id);
  changeDraft(session, ({ comments }) => ({ comments: [...comments.filter(isWritten), comment] }));
}

/** With no text, it is deleted. */
export function editComment(session: number, id: string, text: string | null) {
  changeDraft(session, ({ comments }) => ({
    comments: comments.flatMap((each) => (each.id !== id ? each : text === null ? [] : { ...each, text })),
  }));
}

/** What the person adds or changes while they are on their way stays. */
export async function sendComments(session: number) {
  const sent = draftOf(session).comments;
  await Review.SendComments(session, sent);
  changeDraft(session, ({ comments }) => ({ comments: comments.filter((each) => !sent.includes(each)) }));
}
