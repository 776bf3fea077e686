import { create } from "zustand";

export type Scope = "turn" | "session" | "branch" | "uncommitted";

/** A commit that is being put together. */
export interface Committing {
  /** The scope to go back to. */
  from: Scope;
  /** The files that start with a tick, key files aside, and the ticks that the person has changed. */
  offered: Set<string>;
  ticks: Map<string, boolean>;
  /** The message as it was suggested, once that has been asked for. */
  suggested?: string;
}

export interface ReviewState {
  scope: Scope;
  /** 0 follows the latest. */
  turn: number;
  unified: boolean;
  folded: string[];
  asked: string[];
  committing?: Committing;
}

const first: ReviewState = { scope: "turn", turn: 0, unified: false, folded: [], asked: [] };

/** By session, so that it outlasts the pane. */
const useStates = create<Record<number, ReviewState | undefined>>(() => ({}));

export function useReview(session: number): ReviewState {
  return useStates((states) => states[session] ?? first);
}

export function changeReview(session: number, change: (state: ReviewState) => Partial<ReviewState>) {
  useStates.setState(({ [session]: state = first }) => ({ [session]: { ...state, ...change(state) } }));
}

export function changeCommit(session: number, change: (committing: Committing) => Partial<Committing>) {
  changeReview(session, ({ committing }) => ({ committing: committing && { ...committing, ...change(committing) } }));
}

export function isTicked({ offered, ticks }: Committing, file: { path: string; key?: boolean; seen?: string }) {
  return Boolean(file.seen) && (ticks.get(file.path) ?? (offered.has(file.path) && !file.key));
}

export function tick(session: number, paths: string[], ticked: boolean) {
  changeCommit(session, ({ ticks }) => ({
    ticks: new Map([...ticks, ...paths.map((path) => [path, ticked] as const)]),
  }));
}
