// What browser modules have added to the window, in the app's own terms. The code that runs them is in browser/.
import type { LucideIcon } from "lucide-react";
import { create } from "zustand";

export interface Place {
  module: string;
  id: string;
}

/** A button, a row or an item of the status line. */
export interface Control extends Place {
  kind: "rail" | "menu" | "launcher" | "topbar" | "composerButton" | "status" | "replyAction";
  icon: LucideIcon;
  label: string;
  /** A badge, a hint, a detail or a tooltip. */
  note: string;
  tone?: "warning" | "error";
  keywords: string[];
  needsSession: boolean;
  page: string | null;
  panel: string | null;
  /** False for a status that only shows. */
  acts: boolean;
  /** reply is for an action under an answer. */
  run: (reply?: object) => void;
}

/** The controls of a kind that a module hides or orders, each as `ext:MODULE:ID`. */
export interface Arrangement extends Place {
  kind: "arrangement";
  slot: Control["kind"];
  hide: string[];
  order: string[];
}

export interface Surface extends Place {
  kind: "page" | "sheet" | "panel";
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

export type Addition = Control | Surface | ToolCall | Arrangement;

interface Added {
  additions: Addition[];
  /** Why a module's latest browser module did not start, by module. */
  problems: ReadonlyMap<string, string>;
  sheet: (Place & { props?: object }) | null;
  panel: Place | null;
}

export const useAdded = create<Added>(() => ({ additions: [], problems: new Map(), sheet: null, panel: null }));

export function useControls(kind: Control["kind"]): Control[] {
  return controlsOf(
    useAdded(({ additions }) => additions),
    kind,
  );
}

export function controlsOf(additions: Addition[], kind: Control["kind"]): Control[] {
  return additions
    .filter((added): added is Arrangement => added.kind === "arrangement" && added.slot === kind)
    .reduce(
      arranged,
      additions.filter((added): added is Control => added.kind === kind),
    );
}

/** Those that are named take one another's places, and the rest stay. */
function arranged(controls: Control[], { hide, order }: Arrangement): Control[] {
  const nameOf = ({ module, id }: Place) => `ext:${module}:${id}`;
  const shown = controls.filter((control) => !hide.includes(nameOf(control)));
  const moved = [...new Set(order)].flatMap((name) => shown.filter((control) => nameOf(control) === name));
  return shown.map((control) => (order.includes(nameOf(control)) && moved.shift()) || control);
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
