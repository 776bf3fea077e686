import * as RadioGroup from "@radix-ui/react-radio-group";
import type { LucideIcon } from "lucide-react";

interface SegmentsProps {
  label: string;
  value: string;
  options: { value: string; label: string; icon?: LucideIcon }[];
  onChange: (value: string) => void;
}

/** A choice among a few options, all in view. */
export function Segments({ label, value, options, onChange }: SegmentsProps) {
  return (
    <RadioGroup.Root className="segments" aria-label={label} value={value} onValueChange={onChange}>
      {options.map((option) => (
        <RadioGroup.Item key={option.value} value={option.value}>
          {option.icon && <option.icon />}
          {option.label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
