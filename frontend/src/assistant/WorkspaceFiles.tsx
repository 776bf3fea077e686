import * as RadioGroup from "@radix-ui/react-radio-group";
import { useQuery } from "@tanstack/react-query";
import { Layers } from "lucide-react";

import type { workspace } from "../api";
import { Select } from "../ui/Dropdown";
import { NumberItem } from "../ui/NumberItem";
import { Item, Section } from "../ui/Section";
import { Loaded } from "../ui/States";
import { attempt } from "../ui/toast";
import { BudgetBar, FileBadge } from "./Budget";
import { Editor } from "./Editor";
import { advanced, describeFile, everyday } from "./files";
import { readings, useStored } from "./readings";
import { useUnsaved } from "./unsaved";

const compactChoices = [
  { value: "auto", label: "Small models", detail: "Those with under 2 billion parameters" },
  { value: "on", label: "Every model" },
  { value: "off", label: "No model" },
];

const modes = [
  { value: "auto", label: "Automatic", detail: "Full, or the compact set for a model that gets it" },
  { value: "full", label: "Full", detail: "Every rule, the skills and these files" },
  { value: "minimal", label: "Minimal", detail: "Condensed rules, the skills and these files" },
  { value: "none", label: "None", detail: "Only the safety rules" },
];

export function WorkspaceFiles() {
  const names = useQuery(readings.files);
  const report = useQuery(readings.estimate).data;
  const chosen = useUnsaved(({ file }) => file);
  const document = useQuery(readings.document(chosen));
  const [budget = 0, saveBudget] = useStored("agent.contextBudgetChars");
  const [mode = "auto", saveMode] = useStored("agent.systemPromptMode");
  const [compact = "auto", saveCompact] = useStored("agent.compactSet");
  return (
    <>
      <Loaded query={names}>
        {(all) => (
          <div className="card workspace-files">
            {report && <BudgetBar report={report} />}
            <div className="files">
              <FileList names={all} statuses={report?.files ?? []} />
              <Loaded query={document}>{(opened) => <Editor key={opened.name} document={opened} />}</Loaded>
            </div>
          </div>
        )}
      </Loaded>
      <Section title="A task’s prompt">
        <div className="card">
          <NumberItem
            title="Context budget"
            detail="Characters for all of these files together. One file gets at most 20,000."
            value={budget}
            onSave={saveBudget}
          />
          <Item title="Prompt mode" detail="How much guidance a task gets. Scheduled tasks use Minimal.">
            <Select
              label="Prompt mode"
              icon={Layers}
              value={mode}
              options={modes}
              onChange={(value) => attempt(saveMode(value))}
            />
          </Item>
          <Item title="Compact set" detail="Few tools and a short prompt, in tasks, folders and the Assistant.">
            <Select
              label="Compact set"
              icon={Layers}
              value={compact}
              options={compactChoices}
              onChange={(value) => attempt(saveCompact(value))}
            />
          </Item>
        </div>
      </Section>
    </>
  );
}

function FileList({ names, statuses }: { names: string[]; statuses: workspace.FileStatus[] }) {
  const { file, edits } = useUnsaved();
  const rest = names.filter((name) => !everyday[name] && !advanced[name]);
  const line = (name: string) => {
    const status = statuses.find(({ fileName }) => fileName === name);
    return (
      <RadioGroup.Item key={name} className="row" value={name} title={name}>
        <span className="grow truncate">{describeFile(name).title}</span>
        {edits[name] && <span className="dot" role="img" aria-label="Not saved" />}
        {status && !status.missing && <FileBadge file={status} />}
      </RadioGroup.Item>
    );
  };
  return (
    <RadioGroup.Root
      className="file-list"
      aria-label="Workspace files"
      value={file}
      onValueChange={(name) => useUnsaved.setState({ file: name })}
    >
      {Object.keys(everyday).map(line)}
      <p>Advanced</p>
      {[...Object.keys(advanced), ...rest].map(line)}
    </RadioGroup.Root>
  );
}
