import "./routines.css";

import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Repeat, Trash2 } from "lucide-react";
import { useState } from "react";

import { Assistant, type routine } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh, list } from "../api/queries";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { formatTime } from "../ui/format";
import { Section } from "../ui/Section";
import { Empty, Loaded } from "../ui/States";
import { Switch } from "../ui/Switch";
import { attempt, toast } from "../ui/toast";

const routines = fresh(["routines"], () => list(Assistant.Routines()));

export function Routines() {
  const query = useQuery(routines);
  useBackendEvent("routines", () => void refresh(routines.queryKey));
  return (
    <Section
      title="Routines"
      description="When you give a task again, also in other words or with other values, each step whose screen still matches is replayed without the model. The answer always comes from the live screen."
    >
      <Loaded query={query}>
        {(all) => (
          <div className="card">
            {all.length === 0 && (
              <Empty icon={Repeat} title="No routines yet">
                <p>A phone task that succeeds leaves one here.</p>
              </Empty>
            )}
            {all.map((each) => (
              <Routine key={each.id} routine={each} />
            ))}
          </div>
        )}
      </Loaded>
    </Section>
  );
}

function Routine({
  routine: { id, task, phone, enabled, runs, updatedAt, steps, replayed },
}: {
  routine: routine.Routine;
}) {
  const [open, setOpen] = useState(false);
  const save = () => attempt(Assistant.SaveRoutineAsSkill(id).then((path) => toast("info", `Saved as ${path}`)));
  const facts = [
    `${replayed} of ${steps.length} steps need no model`,
    runs === 1 ? "run once" : `run ${runs} times`,
    formatTime(updatedAt),
    phone,
  ];
  return (
    <div className="stack routine">
      <div className="row">
        <button type="button" className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="chevron" />
          <span className="grow">
            <span className="item-title truncate">{task}</span>
            <span className="detail truncate">{facts.join(" · ")}</span>
          </span>
        </button>
        <label className="row detail">
          Replay
          <Switch label="Replay" checked={enabled} onChange={(on) => attempt(Assistant.EnableRoutine(id, on))} />
        </label>
        <Button onClick={save}>Save as skill</Button>
        <Confirm
          question="Delete this routine? The task then needs the model again."
          action="Delete it"
          onConfirm={() => attempt(Assistant.DeleteRoutine(id))}
        >
          <IconButton icon={Trash2} label="Delete routine" />
        </Confirm>
      </div>
      {open && (
        <ol className="detail selectable">
          {steps.map((step, index) => (
            <li key={index}>{step}</li>
          ))}
        </ol>
      )}
    </div>
  );
}
