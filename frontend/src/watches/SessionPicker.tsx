import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { useRef, useState } from "react";

import { queries } from "../api/queries";
import { matches } from "../ui/format";
import { Picker } from "../ui/Picker";

export interface Choice {
  id: number;
  title: string;
}

const mostListed = 50;

/** The owner's sessions in folders, which a watch can write to. */
export function useFolderSessions(): Choice[] {
  return (useQuery(queries.sessions).data ?? []).filter(
    ({ settings, archived, bond, creator = "owner" }) =>
      settings.kind === "folder" && !archived && bond !== "subagent" && creator === "owner",
  );
}

interface SessionPickerProps {
  choices: Choice[];
  chosen: Choice;
  onChoose: (id: number) => void;
}

export function SessionPicker({ choices, chosen, onChoose }: SessionPickerProps) {
  const [open, setOpen] = useState(false);
  const place = useRef<HTMLDivElement>(null);
  const choose = (id: number) => {
    onChoose(id);
    setOpen(false);
  };
  return (
    <div ref={place} className="row grow">
      <span className="detail watch-counts">Send to</span>
      <Picker
        label="Session"
        chosen={chosen.title}
        placeholder="Search sessions"
        open={open}
        onOpenChange={setOpen}
        onClosed={() => place.current?.querySelector("button")?.focus()}
      >
        {(query) => (
          <>
            <Command.Empty>No session matches.</Command.Empty>
            {choices
              .filter(({ title }) => matches(query, title))
              .slice(0, mostListed)
              .map(({ id, title }) => (
                <Command.Item key={id} value={String(id)} onSelect={() => choose(id)}>
                  <span className="truncate">{title}</span>
                </Command.Item>
              ))}
          </>
        )}
      </Picker>
    </div>
  );
}
