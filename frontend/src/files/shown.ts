import { create } from "zustand";

import { showPane } from "../navigation/navigation";

export interface Shown {
  /** The folders that are unfolded, each ending in a slash. */
  open: Set<string>;
  /** Each showing is a new object, so that going to the same place again works. */
  target: { path: string; line: number } | null;
  /** The target is in the viewer, and not only marked in the tree. */
  viewing: boolean;
}

const first: Shown = { open: new Set(), target: null, viewing: false };

/** By session, so that it outlasts the pane. */
const useAll = create<Record<number, Shown | undefined>>(() => ({}));

export function useShown(session: number): Shown {
  return useAll((all) => all[session] ?? first);
}

export function changeShown(session: number, change: (shown: Shown) => Partial<Shown>) {
  useAll.setState(({ [session]: shown = first }) => ({ [session]: { ...shown, ...change(shown) } }));
}

/** Opens Files at a file, or at a folder if the path ends in a slash. */
export function showFile(session: number, path: string, line = 0) {
  const above = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  changeShown(session, ({ open }) => ({
    open: above.every((dir) => open.has(dir)) ? open : new Set([...open, ...above]),
    target: { path, line },
    viewing: !path.endsWith("/"),
  }));
  showPane("files");
}

/** A stamp makes it another address once the file has changed. */
export function pictureAddress(session: number, which: Record<string, string>): string {
  return `/picture?${new URLSearchParams({ session: String(session), ...which }).toString()}`;
}
