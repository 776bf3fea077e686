import { Command } from "cmdk";
import { CornerDownLeft, Folder, FolderOpen } from "lucide-react";

import { Window } from "../api";
import { focusComposer } from "../composer/focus";
import { matches } from "../ui/format";
import { baseName, useShortPath } from "../ui/paths";
import { Picker } from "../ui/Picker";
import { attempt } from "../ui/toast";

interface FolderPickerProps {
  folder: string;
  recent: string[];
  open: boolean;
  onOpenChange: (open: boolean) => void;
  onChange: (folder: string) => void;
}

const looksLikePath = /^([~/\\]|[a-z]:)/i;

export function FolderPicker({ folder, recent, open, onOpenChange, onChange }: FolderPickerProps) {
  const shortPath = useShortPath();
  const choose = (path: string) => {
    onOpenChange(false);
    if (path) onChange(path);
  };
  return (
    <Picker
      label="Folder"
      chosen={shortPath(folder) || "Choose a folder"}
      placeholder="Which folder shall the agent work in? Type a path…"
      open={open}
      onOpenChange={onOpenChange}
      onClosed={focusComposer}
    >
      {(query) => (
        <>
          {looksLikePath.test(query) && (
            <Command.Item value="typed" onSelect={() => choose(query)}>
              <CornerDownLeft />
              <span className="truncate">Use {query}</span>
            </Command.Item>
          )}
          {recent
            .filter((path) => matches(query, path, shortPath(path)))
            .map((path) => (
              <Command.Item key={path} value={path} onSelect={() => choose(path)}>
                <Folder />
                <span className="truncate">{baseName(path)}</span>
                <span className="grow truncate detail">{shortPath(path)}</span>
              </Command.Item>
            ))}
          <Command.Item value="browse" onSelect={() => attempt(Window.PickFolder(folder).then(choose))}>
            <FolderOpen />
            Browse…
          </Command.Item>
        </>
      )}
    </Picker>
  );
}
