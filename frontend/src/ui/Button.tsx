import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

import { Spinner } from "./Spinner";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "quiet" | "primary" | "danger";
  icon?: LucideIcon;
  /** Shows a spinner, and takes no more clicks. */
  busy?: boolean;
}

export function Button({ variant = "plain", icon: Icon, busy, onClick, className = "", ...props }: ButtonProps) {
  return (
    <button
      type="button"
      {...props}
      className={`button ${className}`}
      data-variant={variant}
      // Not disabled, which would drop the focus.
      aria-disabled={busy}
      onClick={busy ? (event) => event.preventDefault() : onClick}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {props.children}
    </button>
  );
}

export function IconButton({ label, className = "", ...props }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" aria-label={label} title={label} {...props} className={`icon-button ${className}`} />;
}
