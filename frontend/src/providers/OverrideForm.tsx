import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { type model as api, type ModelInfo, Providers } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Field, Form } from "../ui/Form";
import { Segments } from "../ui/Segments";
import { isFree, overrideOf, type Typed, typedOf } from "./override";

const visions = [
  { value: "", label: "As listed" },
  { value: "true", label: "Sees them" },
  { value: "false", label: "Sees none" },
];

interface OverrideFormProps {
  model: ModelInfo;
  stored: api.Override | undefined;
  onDone: () => void;
}

export function OverrideForm({ model, stored, onDone }: OverrideFormProps) {
  const [typed, setTyped] = useState(typedOf(stored));
  // The model's price is the listed one only while none is set.
  const listed = stored?.price !== undefined || isFree(model) ? undefined : model.price;
  const save = useMutation({
    mutationFn: async () => Providers.SetOverride(model.ref, overrideOf(typed, stored, listed)),
    onSuccess: onDone,
  });
  const field = (name: keyof Typed, now?: number | string) => ({
    value: typed[name],
    placeholder: typeof now === "number" ? String(Number(now.toPrecision(9))) : now,
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  return (
    <Form className="stack" aria-label={`Settings of ${model.name}`} onSubmit={() => save.mutate()}>
      <div className="fields">
        <Field label="Window, in tokens" {...field("window", stored?.window ? "As listed" : model.window)} />
        <div className="field">
          <span>Pictures</span>
          <Segments label="Pictures" options={visions} {...field("vision")} />
        </div>
      </div>
      <div className="fields">
        <Field label="Input" {...field("input", listed?.input)} />
        <Field label="Output" {...field("output", listed?.output)} />
        <Field label="Cached input" {...field("cacheRead", listed?.cacheRead ?? typed.input)} />
        <Field label="Writing the cache" {...field("cacheWrite", listed?.cacheWrite ?? typed.input)} />
      </div>
      <div className="row">
        <p className="detail grow">Prices are dollars per million tokens. Spend limits count only priced models.</p>
        <Button variant="quiet" onClick={onDone}>
          Cancel
        </Button>
        <Button type="submit" variant="primary" busy={save.isPending}>
          Save
        </Button>
      </div>
      <Problem error={save.error} />
    </Form>
  );
}
