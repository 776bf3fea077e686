import { useQuery } from "@tanstack/react-query";
import { Brain, ListChecks, ShieldCheck, Zap } from "lucide-react";

import type { Settings } from "../api";
import { queries } from "../api/queries";
import { Select } from "../ui/Dropdown";
import { focusComposer } from "./focus";
import { ModelPicker } from "./ModelPicker";
import { levelInUse, thinkingOptions } from "./thinking";

const modes = [
  { value: "plan", label: "Plan", icon: ListChecks, detail: "Looks and reads, and changes nothing" },
  {
    value: "ask",
    label: "Ask",
    icon: ShieldCheck,
    detail: "Works in the folder, and asks before going beyond it",
  },
  {
    value: "auto",
    label: "Auto",
    icon: Zap,
    detail: "Also uses the internet; asks about your other files, and what is dangerous",
  },
];

/** The model, the thinking level and the mode. */
export function Choices({ settings, onChange }: { settings: Settings; onChange: (change: Partial<Settings>) => void }) {
  const model = useQuery(queries.models).data?.find(({ ref }) => ref === settings.model);
  return (
    <>
      <ModelPicker chosen={settings.model} name={model?.name} onChange={(ref) => onChange({ model: ref })} />
      {model && model.thinking.length > 1 && (
        <Select
          label="Thinking"
          icon={Brain}
          heading="More thinking is slower and costs more"
          value={levelInUse(settings.thinking, model.thinking)}
          options={thinkingOptions.filter(({ value }) => model.thinking.includes(value))}
          onChange={(thinking) => onChange({ thinking })}
          onClosed={focusComposer}
        />
      )}
      <Select
        label="Mode"
        icon={modes.find(({ value }) => value === settings.mode)?.icon ?? ShieldCheck}
        value={settings.mode}
        options={modes}
        onChange={(mode) => onChange({ mode })}
        onClosed={focusComposer}
      />
    </>
  );
}
