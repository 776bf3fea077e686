import { createContext, use } from "react";

export interface Folds {
  /** What the person has opened or closed. It lives above the rows, which unmount as they scroll away. */
  chosen: ReadonlyMap<string, boolean>;
  choose: (key: string, open: boolean) => void;
}

export const FoldsContext = createContext<Folds | null>(null);

/** Whether something is unfolded, and the function that toggles it. */
export function useFold(key: string, openAtFirst = false): [boolean, () => void] {
  const folds = use(FoldsContext);
  const open = folds?.chosen.get(key) ?? openAtFirst;
  return [open, () => folds?.choose(key, !open)];
}
