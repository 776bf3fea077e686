import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Field, Form } from "../ui/Form";
import { formatCost } from "../ui/format";
import type { Allowance } from "./allowance";
import { formatLimit } from "./money";

export function LimitDialog({ allowance, onClose }: { allowance: Allowance; onClose: () => void }) {
  const { name, covers, used, limit } = allowance;
  const [dollars, setDollars] = useState(limit === undefined ? "" : formatLimit(limit).slice(1));
  const save = useMutation({ mutationFn: (typed: string) => allowance.save(typed), onSuccess: onClose });
  return (
    <Dialog title="Spend limit" className="prompt" onClose={onClose}>
      <h2 className="truncate">Spend limit · {name}</h2>
      <p className="muted">
        {covers} At the limit, work waits until you raise it.
        {used.unpriced && " A model with no price cannot be used under a limit."}
      </p>
      <Form className="stack" onSubmit={() => save.mutate(dollars)}>
        <Field
          label="Limit in dollars"
          inputMode="decimal"
          placeholder="No limit"
          value={dollars}
          onChange={setDollars}
        />
        <p className="detail">Spent so far: {formatCost(used)}</p>
        <Problem error={save.error} />
        <footer>
          {limit !== undefined && (
            <Button variant="quiet" disabled={save.isPending} onClick={() => save.mutate("")}>
              Remove limit
            </Button>
          )}
          <span className="grow" />
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Save
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
