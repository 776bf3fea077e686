import * as Radix from "@radix-ui/react-dialog";
import { type FocusEvent, type ReactNode, useEffect, useState } from "react";

import { Button } from "./Button";
import { focusBack, focusWith } from "./focus";
import { guards } from "./leaving";
import { useTyped } from "./useTyped";

interface DialogProps {
  title: string;
  className: string;
  onClose: () => void;
  /** It holds typed text beyond what its boxes tell, as between two steps of a form. */
  unsaved?: boolean;
  children: ReactNode;
}

// When the focused control is removed, Radix focuses the dialog itself, and Tab would start again from the top.
function keepPlace({ target, currentTarget, relatedTarget }: FocusEvent) {
  if (target === currentTarget && !relatedTarget) focusBack(currentTarget);
}

/** A modal dialog, open for as long as it is mounted. Escape and a click outside ask before they drop what was typed. */
export function Dialog({ title, className, onClose, unsaved = false, children }: DialogProps) {
  const { watch, isUnsaved } = useTyped();
  const [leaving, setLeaving] = useState<{ go?: () => void } | null>(null);
  const asks = (go?: () => void) => {
    const loses = unsaved || isUnsaved();
    if (loses) setLeaving({ go });
    return loses;
  };
  useEffect(() => {
    guards.add(asks);
    return () => void guards.delete(asks);
  });
  const leave = () => asks() || onClose();
  const discard = () => {
    setLeaving(null);
    onClose();
    leaving?.go?.();
  };
  return (
    <Radix.Root open onOpenChange={leave}>
      <Radix.Portal>
        <Radix.Overlay
          className="scrim"
          // Not Radix's own test, to which the second half of the double click that opened the dialog is a click outside it.
          onMouseDown={(event) => {
            if (event.target !== event.currentTarget) return;
            event.preventDefault(); // It would take the focus from the question that it raises.
            if (event.detail <= 1 && event.button === 0) leave();
          }}
        >
          <Radix.Content
            className={`dialog ${className}`}
            aria-describedby={undefined}
            onFocus={keepPlace}
            {...watch}
            onPointerDownOutside={(event) => event.preventDefault()}
            // Radix returns the focus only to a trigger of its own, and these open from menus, keys and the tray.
            onCloseAutoFocus={focusWith(focusBack)}
          >
            <Radix.Title hidden>{title}</Radix.Title>
            {children}
            {leaving && <Discard onDiscard={discard} onClose={() => setLeaving(null)} />}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

function Discard({ onDiscard, onClose }: { onDiscard: () => void; onClose: () => void }) {
  const title = "Discard what you typed?";
  return (
    <Dialog title={title} className="prompt" onClose={onClose}>
      <h2>{title}</h2>
      <p className="muted">It has not been saved.</p>
      <footer>
        <Button onClick={onClose}>Keep editing</Button>
        <Button variant="danger" onClick={onDiscard}>
          Discard
        </Button>
      </footer>
    </Dialog>
  );
}
