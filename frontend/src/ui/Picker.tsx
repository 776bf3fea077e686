import * as Popover from "@radix-ui/react-popover";
import { Command } from "cmdk";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";

import { Button } from "./Button";
import { focusWith } from "./focus";

interface PickerProps {
  label: string;
  /** What the button shows. */
  chosen: string;
  placeholder: string;
  open: boolean;
  onOpenChange: (open: boolean) => void;
  /** Takes the focus when the list has closed, in place of the button. */
  onClosed?: () => void;
  /** Draws the Command.Items for what the person has typed. */
  children: (query: string) => ReactNode;
}

/** A button that opens a list with a search box. */
export function Picker({ label, chosen, open, onOpenChange, onClosed, ...list }: PickerProps) {
  return (
    <Popover.Root open={open} onOpenChange={onOpenChange}>
      <Popover.Trigger asChild>
        <Button variant="quiet" className="picker-button" aria-label={`${label}: ${chosen}`}>
          <span className="truncate">{chosen}</span>
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popup picker"
          aria-label={label}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={focusWith(onClosed)}
        >
          <SearchList {...list} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** A search box over a list that the arrow keys move through. */
export function SearchList({ placeholder, children }: Pick<PickerProps, "placeholder" | "children">) {
  const [query, setQuery] = useState("");
  return (
    <Command label={placeholder} shouldFilter={false} vimBindings={false} loop>
      <Command.Input placeholder={placeholder} value={query} onValueChange={setQuery} />
      <Command.List>{children(query.trim())}</Command.List>
    </Command>
  );
}
