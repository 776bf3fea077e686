import type { ComponentProps } from "react";

import { ignoreHeldKey } from "./clicks";

/** A form that never navigates. */
export function Form({ onSubmit, ...props }: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void }) {
  return (
    <form
      {...props}
      onKeyDownCapture={ignoreHeldKey}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    />
  );
}

interface InputProps extends Omit<ComponentProps<"input">, "onChange"> {
  label: string;
  onChange: (value: string) => void;
}

/** A text box whose purpose is plain from where it stands. Only screen readers get its label. */
export function Input({ label, onChange, ...props }: InputProps) {
  return (
    <input
      className="input"
      aria-label={label}
      autoComplete="off"
      spellCheck={false}
      onChange={(event) => onChange(event.target.value)}
      {...props}
    />
  );
}

/** A text box under its label. */
export function Field(props: InputProps) {
  return (
    <label className="field">
      <span>{props.label}</span>
      <Input {...props} />
    </label>
  );
}

interface LinesProps extends Omit<ComponentProps<"textarea">, "onChange"> {
  label: string;
  onChange: (value: string) => void;
}

/** A box for several lines, under its label. */
export function Lines({ label, onChange, ...props }: LinesProps) {
  return (
    <label className="field">
      <span>{label}</span>
      <textarea className="input" aria-label={label} onChange={(event) => onChange(event.target.value)} {...props} />
    </label>
  );
}
