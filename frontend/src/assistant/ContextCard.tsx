import "./assistant.css";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import type { workspace } from "../api";
import { useBackendEvent } from "../api/events";
import { plural } from "../ui/format";
import { baseName } from "../ui/paths";
import { Loaded } from "../ui/States";
import { BudgetBar, FileBadge, formatChars } from "./Budget";
import { readings } from "./readings";

/** The answer to /context; subject is its arguments. */
export function ContextCard({ subject }: { subject: string }) {
  const view = useQuery(readings.context(subject));
  useBackendEvent("workspace", () => void view.refetch());
  return (
    <section className="card context-card" aria-label="Context">
      <Loaded query={view}>{(data) => <Context view={data} />}</Loaded>
    </section>
  );
}

// On the new-session screen the card is below the composer, where a small window ends.
const reveal = (heading: HTMLElement | null) =>
  heading?.closest(".composer-card")?.scrollIntoView({ block: "nearest" });

function Context({ view: { report, form, file, text } }: { view: workspace.ContextView }) {
  const { skills, tools } = report;
  const files = report.files.filter(({ fileName }) => !file || fileName === file);
  return (
    <>
      <div className="stack context-heading" ref={reveal}>
        <div className="row">
          <h3>{report.source === "run" ? "The last task’s prompt" : "An estimate of a task’s prompt"}</h3>
          <span className="badge">{report.promptMode} mode</span>
        </div>
        <BudgetBar report={report} />
      </div>
      {files.length > 0 && (
        <ul className="context-sizes">
          {files.map((each) => (
            <Size key={each.fileName} name={baseName(each.fileName)} chars={each.includedChars} of={each.originalChars}>
              <FileBadge file={each} />
            </Size>
          ))}
        </ul>
      )}
      {file ? (
        <div className="stack">
          <p className="detail">
            {text ? `What a task would get of ${file} now` : `A task would get nothing of ${file} now.`}
          </p>
          {text && (
            <pre className="output selectable" tabIndex={0}>
              {text}
            </pre>
          )}
        </div>
      ) : (
        <p className="detail">
          System prompt: {formatChars(report.systemPrompt.chars)} characters · {plural(skills.entries.length, "skill")}:{" "}
          {formatChars(skills.promptChars)} · {plural(tools.entries.length, "tool")}: {formatChars(tools.schemaChars)}
        </p>
      )}
      {form === "detail" && !file && skills.entries.length + tools.entries.length > 0 && (
        <ul className="context-sizes">
          {skills.entries.map(({ name, path, blockChars }) => (
            <Size key={path} name={name} chars={blockChars}>
              <span className="badge">skill</span>
            </Size>
          ))}
          {tools.entries.map(({ name, schemaChars }) => (
            <Size key={name} name={name} chars={schemaChars} />
          ))}
        </ul>
      )}
    </>
  );
}

function Size({
  name,
  chars,
  of = chars,
  children,
}: {
  name: string;
  chars: number;
  of?: number;
  children?: ReactNode;
}) {
  return (
    <li className="row">
      <span className="truncate" title={name}>
        {name}
      </span>
      {children}
      <span className="size">
        {formatChars(chars)}
        {of !== chars && ` of ${formatChars(of)}`}
      </span>
    </li>
  );
}
