import * as Radix from "@radix-ui/react-switch";

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange: (on: boolean) => void;
}

export function Switch({ label, checked, onChange }: SwitchProps) {
  return (
    <Radix.Root className="switch" aria-label={label} checked={checked} onCheckedChange={onChange}>
      <Radix.Thumb />
    </Radix.Root>
  );
}
