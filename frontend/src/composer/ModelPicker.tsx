import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check, Plug } from "lucide-react";
import { useState } from "react";

import { queries } from "../api/queries";
import { openOverlay } from "../navigation/navigation";
import { ModelFacts } from "../providers/ModelFacts";
import { matches } from "../ui/format";
import { Picker } from "../ui/Picker";
import { Loaded } from "../ui/States";
import { focusComposer } from "./focus";

interface ModelPickerProps {
  /** The chosen model's provider/modelId, or "". */
  chosen: string;
  /** Its name, when it can be used. */
  name: string | undefined;
  onChange: (ref: string) => void;
}

export function ModelPicker({ chosen, name, onChange }: ModelPickerProps) {
  const [open, setOpen] = useState(false);
  const closeAnd = (act: () => void) => {
    setOpen(false);
    act();
  };
  return (
    <Picker
      label="Model"
      chosen={name ?? (chosen || "No model")}
      placeholder="Search models…"
      open={open}
      onOpenChange={setOpen}
      onClosed={focusComposer}
    >
      {(query) => (
        <>
          <ModelGroups query={query} chosen={chosen} onChoose={(ref) => closeAnd(() => onChange(ref))} />
          <Command.Item value="providers" onSelect={() => closeAnd(() => openOverlay("providers"))}>
            <Plug />
            Add models in Providers…
          </Command.Item>
        </>
      )}
    </Picker>
  );
}

function ModelGroups({ query, chosen, onChoose }: { query: string; chosen: string; onChoose: (ref: string) => void }) {
  const models = useQuery(queries.models);
  const providers = useQuery(queries.providers).data;
  return (
    <Loaded query={models}>
      {(all) => {
        const found = all.filter((model) => matches(query, model.ref, model.name));
        if (found.length === 0)
          return <p className="list-note">{query ? "No model matches." : "No model is set up yet."}</p>;
        return [...new Set(found.map((model) => model.provider))].map((provider) => (
          <Command.Group key={provider} heading={providers?.find(({ id }) => id === provider)?.name ?? provider}>
            {found
              .filter((model) => model.provider === provider)
              .map((model) => (
                <Command.Item key={model.ref} value={model.ref} onSelect={() => onChoose(model.ref)}>
                  <Check visibility={model.ref === chosen ? "visible" : "hidden"} />
                  <span className="grow truncate" title={model.ref}>
                    {model.name}
                  </span>
                  <ModelFacts model={model} />
                </Command.Item>
              ))}
          </Command.Group>
        ));
      }}
    </Loaded>
  );
}
