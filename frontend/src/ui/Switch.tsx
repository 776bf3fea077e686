import * as Radix from "@radix-ui/react-switch";

import { ignoreHeldKey } from "./clicks";

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, checked, onChange }: SwitchProps) {
  return (
    <Radix.Root
      className="switch"
      aria-label={label}
      checked={checked}
      onKeyDown={ignoreHeldKey}
      onClick={(event) => event.detail <= 1 && onChange(!checked)}
    >
      <Radix.Thumb />
    </Radix.Root>
  );
}
