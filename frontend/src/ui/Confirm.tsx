import type { ReactNode } from "react";

import { Button } from "./Button";
import { onFirstClick } from "./clicks";

interface ConfirmProps {
  action: string;
  onConfirm: () => void;
  onCancel: () => void;
  children: ReactNode;
}

/** Asks, in the row itself, before something is removed. */
export function Confirm({ action, onConfirm, onCancel, children }: ConfirmProps) {
  return (
    <div className="row">
      <p className="grow">{children}</p>
      <Button autoFocus onClick={onCancel}>
        Keep
      </Button>
      <Button variant="danger" onClick={onFirstClick(onConfirm)}>
        {action}
      </Button>
    </div>
  );
}
