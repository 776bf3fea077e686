import * as Radix from "@radix-ui/react-dialog";
import { type ReactNode, useState } from "react";

import { focusWith } from "./focus";

interface DialogProps {
  title: string;
  className: string;
  onClose: () => void;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is mounted. */
export function Dialog({ title, className, onClose, children }: DialogProps) {
  // Radix returns the focus only to a trigger of its own, and these dialogs open from keys and the tray too.
  const [opener] = useState(document.activeElement);
  const returnFocus = focusWith(() => {
    if (opener instanceof HTMLElement) opener.focus();
  });
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="scrim">
          <Radix.Content className={`dialog ${className}`} aria-describedby={undefined} onCloseAutoFocus={returnFocus}>
            <Radix.Title hidden>{title}</Radix.Title>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
