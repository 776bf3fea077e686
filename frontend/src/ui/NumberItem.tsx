import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { Problem } from "./Callout";
import { Form, Input } from "./Form";
import { readWhole } from "./numbers";
import { Item } from "./Section";

interface NumberItemProps {
  title: string;
  detail: string;
  value: number;
  onSave: (value: number) => Promise<unknown>;
}

/** A card's line with a whole number, which is saved on Enter and on leaving its box. */
export function NumberItem({ title, detail, value, onSave }: NumberItemProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const save = useMutation({
    mutationFn: async (text: string) => {
      const number = readWhole(text);
      if (number === undefined) throw new Error(`“${text}” is not a whole number. Type one such as ${value}.`);
      await onSave(number);
    },
  });
  const commit = () => {
    if (typed?.trim()) {
      save.mutate(typed.trim());
    } else {
      // An emptied box is no 0.
      setTyped(null);
      save.reset();
    }
  };
  return (
    <Form className="stack" data-kept onSubmit={commit}>
      <Item title={title} detail={detail}>
        <div className="number-box">
          <Input label={title} inputMode="numeric" value={typed ?? value} onChange={setTyped} onBlur={commit} />
        </div>
      </Item>
      <Problem error={save.error} />
    </Form>
  );
}
