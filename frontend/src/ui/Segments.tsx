import * as RadioGroup from "@radix-ui/react-radio-group";
import type { LucideIcon } from "lucide-react";

interface SegmentsProps {
  label: string;
  value: string;
  options: { value: string; label: string; icon?: LucideIcon }[];
  onChange: (value: string) => void;
  /** Follows a click with the pointer. The arrow keys must keep the focus here. */
  onPointed?: () => void;
}

/** A choice among a few options, all in view. */
export function Segments({ label, value, options, onChange, onPointed }: SegmentsProps) {
  return (
    <RadioGroup.Root className="segments" aria-label={label} value={value} onValueChange={onChange}>
      {options.map((option) => (
        <RadioGroup.Item key={option.value} value={option.value} onClick={({ detail }) => detail > 0 && onPointed?.()}>
          {option.icon && <option.icon />}
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
