import { Command } from "cmdk";
import { useState } from "react";

import { matches } from "../ui/format";
import { Picker } from "../ui/Picker";

export interface Choice {
  id: number;
  title: string;
}

const mostListed = 50;

interface SessionPickerProps {
  choices: Choice[];
  chosen: Choice;
  onChoose: (id: number) => void;
  onClosed?: () => void;
}

/** Chooses the session that gets a schedule's or a watch's messages. */
export function SessionPicker({ choices, chosen, onChoose, onClosed }: SessionPickerProps) {
  const [open, setOpen] = useState(false);
  const choose = (id: number) => {
    onChoose(id);
    setOpen(false);
  };
  return (
    <div className="row grow">
      <span className="detail fixed">Send to</span>
      <Picker
        label="Session"
        chosen={chosen.title}
        placeholder="Search sessions"
        open={open}
        onOpenChange={setOpen}
        onClosed={onClosed}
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
