// What browser modules have added to the window, in the app's own terms. The code that runs them is in browser/.
import type { LucideIcon } from "lucide-react";
import { create } from "zustand";

export interface Place {
  module: string;
  id: string;
}

/** A rail button, a menu row or a launcher entry. */
export interface Control extends Place {
  kind: "rail" | "menu" | "launcher";
  icon: LucideIcon;
  label: string;
  /** A badge, a hint or a detail. */
  note: string;
  keywords: string[];
  needsSession: boolean;
  page: string | null;
  run: () => void;
}

export interface Surface extends Place {
  kind: "page" | "sheet";
  title: string;
  wide: boolean;
  keepsEscape: boolean;
  /** Returns what clears the container again. It is a new function only for a new component. */
  draw: (container: HTMLElement, props?: object) => () => void;
}

interface CallLine {
  icon: LucideIcon;
  label: string;
  subject: string;
}

export interface ToolCall extends Place {
  kind: "toolCall";
  /** null leaves the call as the app shows it. */
  describe: (args: string) => CallLine | null;
}

export type Addition = Control | Surface | ToolCall;

interface Added {
  additions: Addition[];
  /** Why a module's latest browser module did not start, by module. */
  problems: ReadonlyMap<string, string>;
  sheet: (Place & { props?: object }) | null;
}

export const useAdded = create<Added>(() => ({ additions: [], problems: new Map(), sheet: null }));

export function useControls(kind: Control["kind"]): Control[] {
  return useAdded((state) => state.additions).filter((added): added is Control => added.kind === kind);
}

export function useSurface(kind: Surface["kind"], { module, id }: Place): Surface | undefined {
  return useAdded(({ additions }) =>
    additions.find((added): added is Surface => added.kind === kind && added.module === module && added.id === id),
  );
}

/** A call in its module's own words, if it has any. */
export function useCallLine(call: { name: string; arguments: string }): CallLine | null {
  const toolCall = useAdded(({ additions }) =>
    additions.find((added): added is ToolCall => added.kind === "toolCall" && added.id === call.name),
  );
  return toolCall?.describe(call.arguments) ?? null;
}
