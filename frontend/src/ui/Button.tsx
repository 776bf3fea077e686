import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

import { ignoreHeldKey } from "./clicks";
import { Spinner } from "./Spinner";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "quiet" | "primary" | "danger";
  icon?: LucideIcon;
  /** Shows a spinner, and takes no more clicks. */
  busy?: boolean;
  /** Every click of a quick series counts, as for a step up or down. Any other button takes a double click as one. */
  repeats?: boolean;
}

export function Button({
  variant = "plain",
  icon: Icon,
  busy,
  repeats,
  onClick,
  className = "",
  ...props
}: ButtonProps) {
  return (
    <button
      type="button"
      onKeyDownCapture={repeats ? undefined : ignoreHeldKey}
      {...props}
      className={`button ${className}`}
      data-variant={variant}
      // Not disabled, which would drop the focus.
      aria-disabled={busy}
      onClick={(event) => (busy || (event.detail > 1 && !repeats) ? event.preventDefault() : onClick?.(event))}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {props.children}
    </button>
  );
}

export function IconButton({ label, className = "", ...props }: ButtonProps & { label: string; icon: LucideIcon }) {
  return <Button variant="quiet" aria-label={label} title={label} {...props} className={`icon-button ${className}`} />;
}
