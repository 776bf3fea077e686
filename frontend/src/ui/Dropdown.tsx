import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import type { FocusEvent, ReactNode } from "react";

import { Button } from "./Button";
import { focusWith } from "./focus";

interface DropdownProps {
  trigger: ReactNode;
  align?: "start" | "end";
  /** Takes the focus when the menu has closed, in place of the trigger. */
  onClosed?: () => void;
  children: ReactNode;
}

// Radix starts at the first option, where Enter would change the choice.
function startAtChosen(event: FocusEvent) {
  const { target, currentTarget: menu, relatedTarget } = event;
  const chosen = menu.querySelector<HTMLElement>("[aria-checked=true]");
  if (!chosen || target !== menu || menu.contains(relatedTarget)) return;
  event.preventDefault();
  chosen.focus();
}

export function Dropdown({ trigger, align = "start", onClosed, children }: DropdownProps) {
  return (
    // Not modal, so that an item can open a dialog without the two contending for the focus.
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          className="popup"
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onFocus={startAtChosen}
          onCloseAutoFocus={focusWith(onClosed)}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DropdownItemProps {
  icon: LucideIcon;
  label: string;
  hint?: ReactNode;
  onSelect: () => void;
}

export function DropdownItem({ icon: Icon, label, hint, onSelect }: DropdownItemProps) {
  return (
    <Radix.Item className="option" onSelect={onSelect}>
      <Icon />
      <span className="grow">{label}</span>
      {hint}
    </Radix.Item>
  );
}

export const DropdownSeparator = Radix.Separator;

interface SelectProps {
  label: string;
  icon: LucideIcon;
  value: string;
  options: { value: string; label: string; detail?: string }[];
  /** What the choice is about, where the options do not say. */
  heading?: string;
  onChange: (value: string) => void;
  onClosed?: () => void;
}

/** A quiet button that shows the chosen option, and opens the others. */
export function Select({ label, icon, value, options, heading, onChange, onClosed }: SelectProps) {
  const chosen = options.find((option) => option.value === value)?.label ?? value;
  return (
    <Dropdown
      onClosed={onClosed}
      trigger={
        <Button variant="quiet" icon={icon} aria-label={`${label}: ${chosen}`} title={label}>
          {chosen}
          <ChevronDown className="select-arrow" />
        </Button>
      }
    >
      {heading && <Radix.Label className="popup-heading">{heading}</Radix.Label>}
      <Radix.RadioGroup value={value} onValueChange={onChange}>
        {options.map((option) => (
          <Radix.RadioItem key={option.value} className="option" value={option.value}>
            <div className="grow">
              {option.label}
              {option.detail && <p className="detail">{option.detail}</p>}
            </div>
            <Check visibility={option.value === value ? "visible" : "hidden"} />
          </Radix.RadioItem>
        ))}
      </Radix.RadioGroup>
    </Dropdown>
  );
}
