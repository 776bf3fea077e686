import { create } from "zustand";

import { Workspace, type workspace } from "../api";
import { parseObject } from "../api/json";
import { attempt } from "../ui/toast";

/** A file's text as typed, and the text that the typing began with. */
export interface Edit {
  base: string;
  text: string;
}

interface Unsaved {
  part: string;
  file: string;
  edits: Record<string, Edit | undefined>;
  profile: Partial<workspace.Profile>;
  lesson: string;
}

/** Where the person was and what they typed. It outlives the dialog, so a stray Escape loses nothing. */
export const useUnsaved = create<Unsaved>(() => ({
  part: "profile",
  file: "SOUL.md",
  edits: {},
  profile: {},
  lesson: "",
}));

export function setEdit(name: string, edit: Edit | undefined) {
  useUnsaved.setState(({ edits }) => ({ edits: { ...edits, [name]: edit } }));
}

const keepDelay = 1000;
let followed = false;

/** Brings back what was typed before the app last quit, and from then on keeps what is typed. */
export async function keepUnsaved() {
  if (followed) return;
  followed = true;
  const kept = parseObject(await Workspace.Unsaved()) as Partial<Unsaved>;
  useUnsaved.setState(({ edits, profile, lesson }) => ({
    edits: { ...kept.edits, ...edits },
    profile: { ...kept.profile, ...profile },
    lesson: lesson || (kept.lesson ?? ""),
  }));
  let timer: ReturnType<typeof setTimeout> | undefined;
  const keep = () => {
    if (timer === undefined) return;
    clearTimeout(timer);
    timer = undefined;
    const { edits, profile, lesson } = useUnsaved.getState();
    attempt(Workspace.KeepUnsaved(JSON.stringify({ edits, profile, lesson })));
  };
  useUnsaved.subscribe(() => (timer ??= setTimeout(keep, keepDelay)));
  window.addEventListener("blur", keep);
  // Quit is a shortcut that the page never hears of.
  window.addEventListener("keydown", ({ key }) => (key === "Control" || key === "Meta") && keep());
}
