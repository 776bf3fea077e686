import { useMutation } from "@tanstack/react-query";
import { ChevronsUpDown, RotateCcw } from "lucide-react";
import { useState } from "react";

import { type extension, Extensions } from "../api";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { Select } from "../ui/Dropdown";
import { Form, Input } from "../ui/Form";
import { readDecimal } from "../ui/numbers";
import { Item } from "../ui/Section";
import { Switch } from "../ui/Switch";
import { refreshModules } from "./readings";

export function ModuleSettings({ module }: { module: extension.Info }) {
  return (
    <div className="card">
      {module.settings.map((field) => (
        <Setting key={field.name} module={module.name} field={field} />
      ))}
    </div>
  );
}

function Setting({ module, field }: { module: string; field: extension.SettingField }) {
  const [typed, setTyped] = useState<string | null>(null);
  const save = useMutation({
    mutationFn: (value: unknown) => Extensions.SetSetting(module, field.name, JSON.stringify(value)),
    onSuccess: () => refreshModules().then(() => setTyped(null)),
  });
  const label = field.label || field.name;
  const value = JSON.parse(field.value) as string | number | boolean | null;
  const saveTyped = () => {
    if (typed === null) return;
    // What is no number goes as text, and the backend says what it wants.
    const number = field.type === "number" ? readDecimal(typed) : undefined;
    save.mutate(typed.trim() === "" ? null : (number ?? typed));
  };
  return (
    <Form className="stack module-setting" onSubmit={saveTyped}>
      <Item title={label} detail={field.description}>
        {field.set && (
          <Confirm question={`Forget what you set for ${label}?`} action="Reset it" onConfirm={() => save.mutate(null)}>
            <IconButton icon={RotateCcw} label={`Reset ${label}`} />
          </Confirm>
        )}
        {field.type === "boolean" ? (
          <Switch label={label} checked={value === true} onChange={save.mutate} />
        ) : field.type === "choice" ? (
          <Select
            label={label}
            icon={ChevronsUpDown}
            value={String(value ?? "Choose")}
            options={field.choices}
            onChange={save.mutate}
          />
        ) : (
          <Input
            label={label}
            type={field.secret ? "password" : "text"}
            placeholder={field.secret && field.set ? "Saved" : field.placeholder}
            value={typed ?? String(value ?? "")}
            // A secret's box is empty while the secret is kept, so emptying it again changes nothing.
            onChange={(text) => setTyped(field.secret && !text.trim() ? null : text)}
          />
        )}
        {typed !== null && (
          <Button type="submit" busy={save.isPending}>
            Save
          </Button>
        )}
      </Item>
      <Problem error={save.error} />
    </Form>
  );
}
