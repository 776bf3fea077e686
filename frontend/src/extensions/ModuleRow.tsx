import { useMutation, useQuery } from "@tanstack/react-query";
import { SlidersHorizontal, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";

import { type extension, Extensions, type gallery } from "../api";
import { failureOf } from "../api/failure";
import { Button, IconButton } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { baseName } from "../ui/paths";
import { Loaded } from "../ui/States";
import { Switch } from "../ui/Switch";
import { useAdded } from "./added";
import { ModuleSettings } from "./ModuleSettings";
import { readings, refreshModules } from "./readings";
import { Missing, Usage } from "./Usage";

/** origin is set for a module that came from the gallery. */
export function ModuleRow({ module, origin }: { module: extension.Info; origin?: gallery.Installed }) {
  const { name, builtin, enabled, state, error } = module;
  const title = module.title || name;
  const [open, setOpen] = useState<"rights" | "settings" | null>(null);
  const inWindow = useAdded(({ problems }) => problems.get(name));
  const settle = { onMutate: () => setOpen(null), onSettled: refreshModules };
  const enable = useMutation({ mutationFn: (on: boolean) => Extensions.Enable(name, on), ...settle });
  const remove = useMutation({ mutationFn: () => Extensions.Remove(name, Boolean(origin?.edited.length)), ...settle });
  // A failure to load is the module's own error, which goes when the file is mended.
  const { error: refusal, reset } = enable;
  useEffect(() => {
    if (refusal && error && failureOf(refusal).message.includes(error)) reset();
  }, [refusal, error, reset]);

  const facts = [baseName(module.file), ...module.tools, ...module.commands.map((command) => `/${command}`)];
  return (
    <div className="stack" role="group" aria-label={title}>
      <div className="row">
        <div className="grow">
          <div className="row item-title">
            <span className="truncate">{title}</span>
            {origin && <span className="badge">Gallery {origin.version}</span>}
            {!builtin && <StateBadge module={module} />}
          </div>
          {module.description && <p className="detail selectable">{module.description}</p>}
          {!builtin && <p className="detail selectable module-facts">{facts.join(" · ")}</p>}
        </div>
        {module.settings.length > 0 && (
          <IconButton
            icon={SlidersHorizontal}
            label={`Settings of ${title}`}
            aria-expanded={open === "settings"}
            onClick={() => setOpen(open === "settings" ? null : "settings")}
          />
        )}
        {origin && (
          <Confirm
            question={`Delete its files${origin.edited.length > 0 ? `, with your edits to ${origin.edited.join(", ")}` : ""}? What it has stored stays.`}
            action="Remove extension"
            onConfirm={remove.mutate}
          >
            <IconButton icon={Trash2} label={`Remove ${title}`} />
          </Confirm>
        )}
        <Switch
          label={title}
          checked={enable.isPending ? enable.variables : enabled}
          onChange={(on) => (on && !builtin ? setOpen("rights") : enable.mutate(on))}
        />
      </div>
      {origin?.revoked && <Callout level="warning" message={`This version was revoked: ${origin.revoked}`} />}
      {open === "rights" && <Consent name={name} onCancel={() => setOpen(null)} onAgree={() => enable.mutate(true)} />}
      <Missing members={module.missing} />
      {error && <Callout level="error" message={error} />}
      {inWindow && <Callout level="error" message={`In the window: ${inWindow}`} />}
      <Problem error={enable.error ?? remove.error} />
      {open === "settings" && (state === "on" || state === "partial") && <ModuleSettings module={module} />}
    </div>
  );
}

// Or the switch of a row at the list's lower edge would seem to do nothing.
const reveal = (consent: HTMLElement | null) => consent?.scrollIntoView({ block: "nearest" });

function Consent({ name, onCancel, onAgree }: { name: string; onCancel: () => void; onAgree: () => void }) {
  const usage = useQuery(readings.usage(name));
  return (
    <Loaded query={usage} label="Reading its code…">
      {(report) => (
        <div className="stack" ref={reveal}>
          <Usage report={report} />
          <Callout
            level="warning"
            message="It runs with your rights: it can read and change your files, run programs and use the network, without asking. Turn on only code that you trust."
          >
            <Button onClick={onCancel}>Cancel</Button>
            <Button variant="primary" onClick={onAgree}>
              Turn on
            </Button>
          </Callout>
        </div>
      )}
    </Loaded>
  );
}

const badges: Record<string, [tone: string, label: string]> = {
  failed: ["error", "Failed"],
  partial: ["warning", "Partly on"],
};

function StateBadge({ module: { state, error } }: { module: extension.Info }) {
  if (state === "off") return null;
  const [tone, label] = badges[state] ?? (error ? ["warning", "Still on"] : ["good", "On"]);
  return (
    <span className="badge" data-tone={tone}>
      {label}
    </span>
  );
}
