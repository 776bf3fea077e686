import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useState } from "react";

import { MCP, type Settings } from "../api";
import { fresh, queries } from "../api/queries";
import { matches } from "../ui/format";
import type { Trigger } from "./completion";

interface Completion {
  value: string;
  label: string;
  detail: string;
}

interface Options {
  session: number;
  settings: Settings;
  trigger: Trigger | null;
  onAccept: (value: string) => void;
}

/** The commands or files that fit a trigger, and the keys that choose among them. */
export function useCompletions({ session, settings, trigger, onAccept }: Options) {
  const offered = useOffered(session, settings, trigger);
  // The highlight and a dismissal belong to one state of the word, and lapse when it changes.
  const word = JSON.stringify(trigger);
  const [choice, setChoice] = useState({ word, index: 0, dismissed: false });
  if (choice.word !== word) setChoice({ word, index: 0, dismissed: false });

  const options = choice.dismissed ? [] : offered;
  const active = Math.min(choice.index, options.length - 1);

  /** Reports whether it used the key. */
  const handleKey = ({ key, shiftKey }: KeyboardEvent): boolean => {
    const option = options[active];
    if (!option || shiftKey) return false;
    const move = (by: number) => setChoice({ ...choice, index: (active + by + options.length) % options.length });
    const typedInFull = trigger?.sign === "/" && trigger.query === option.value;
    if (key === "ArrowDown") move(1);
    else if (key === "ArrowUp") move(-1);
    else if (key === "Escape") setChoice({ ...choice, dismissed: true });
    else if (key === "Tab" || (key === "Enter" && !typedInFull)) onAccept(option.value);
    else return false;
    return true;
  };
  return { options, active, handleKey };
}

function useOffered(session: number, settings: Settings, trigger: Trigger | null): Completion[] {
  const query = trigger?.query ?? "";
  const wantsCommands = trigger?.sign === "/";
  const wantsFiles = trigger?.sign === "@" && settings.kind !== "task" && settings.folder !== "";
  const commands = useQuery({ ...queries.commands(session, settings), enabled: wantsCommands });
  const files = useQuery({
    ...queries.files(settings.folder, query),
    enabled: wantsFiles,
    placeholderData: keepPreviousData,
  });
  const resources = useQuery({
    ...fresh(["mcpMentions", query], () => MCP.Mentions(query)),
    enabled: wantsFiles && settings.kind !== "assistant",
    placeholderData: keepPreviousData,
  });

  if (wantsCommands) {
    return (commands.data ?? [])
      .filter(({ name }) => matches(query, name))
      .toSorted((a, b) => Number(b.name === query) - Number(a.name === query))
      .map(({ name, usage, description }) => ({ value: name, label: `/${name} ${usage}`, detail: description }));
  }
  // The previous query's files stay while the next are read, but only those that still fit.
  if (!wantsFiles) return [];
  return [
    ...(files.data ?? []).map((path) => ({ value: path, label: path, detail: "" })),
    ...(resources.data ?? []).map(({ value, name }) => ({ value, label: value, detail: name })),
  ].filter(({ label, detail }) => matches(query, `${label} ${detail}`));
}
