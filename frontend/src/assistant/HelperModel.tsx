import { useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check } from "lucide-react";
import { useState } from "react";

import { queries } from "../api/queries";
import { matches } from "../ui/format";
import { Picker } from "../ui/Picker";
import { attempt } from "../ui/toast";
import { useStored } from "./readings";

export function HelperModel() {
  const [chosen = "", save] = useStored("assistant.helperModel");
  const [open, setOpen] = useState(false);
  const models = [{ ref: "", name: "The chat’s own model", provider: "" }, ...(useQuery(queries.models).data ?? [])];
  const choose = (ref: string) => {
    setOpen(false);
    attempt(save(ref));
  };
  return (
    <Picker
      label="Helper model"
      chosen={models.find(({ ref }) => ref === chosen)?.name ?? chosen}
      placeholder="Search models…"
      open={open}
      onOpenChange={setOpen}
    >
      {(query) =>
        models
          .filter(({ ref, name }) => ref === "" || matches(query, ref, name))
          .toSorted((a, b) => (query ? Number(a.ref === "") - Number(b.ref === "") : 0))
          .map(({ ref, name, provider }) => (
            <Command.Item key={ref} value={ref || name} onSelect={() => choose(ref)}>
              <Check visibility={ref === chosen ? "visible" : "hidden"} />
              <span className="grow truncate">{name}</span>
              <span className="detail">{provider}</span>
            </Command.Item>
          ))
      }
    </Picker>
  );
}
