import { Brain, ChevronRight } from "lucide-react";
import { use, useMemo } from "react";

import type { Live } from "../api";
import { parseObject } from "../api/json";
import { picturesOf, textOf } from "../api/message";
import { Diff, DiffStat } from "../diff/Diff";
import { countChanges } from "../diff/parse";
import { useCallLine } from "../extensions/added";
import { Markdown } from "../markdown/Markdown";
import { EntriesInView, metaOf } from "../phone/steps";
import { Exact } from "../ui/Exact";
import { Picture } from "../ui/Picture";
import { describeCall, setbackOf } from "./describe";
import { useFold } from "./folds";
import type { CallStep, ThinkingStep } from "./rows";
import { plainOutput } from "./terminal";

export function ThinkingView({ step }: { step: ThinkingStep }) {
  const [open, toggle] = useFold(step.key);
  return (
    <li data-key={step.key}>
      <button type="button" className="step-line" aria-expanded={open} onClick={toggle}>
        <Brain />
        <span className="step-label">Thinking</span>
        {!open && <span className="truncate">{step.text.slice(0, 200).replaceAll("**", "")}</span>}
        <ChevronRight className="chevron" />
      </button>
      {open && (
        <div className="step-body aside-text">
          <Markdown text={step.text} streaming={step.entries.length === 0} />
        </div>
      )}
    </li>
  );
}

/** live is set while this is the call at work. */
export function CallView({ step, found, live }: { step: CallStep; found: boolean; live: Live | null }) {
  const [open, toggle] = useFold(step.key, found || step.own);
  const line: ReturnType<typeof describeCall> = useCallLine(step.call) ?? describeCall(step);
  const { icon: Icon, label, subject } = line;
  const Subject = line.prose ? "span" : "code";
  const diff = step.result?.message.result?.diff;
  const changes = useMemo(() => (diff ? countChanges(diff) : null), [diff]);
  const output = live?.callId === step.call.id ? live.output : "";
  return (
    <li data-key={step.key}>
      <button type="button" className="step-line" aria-expanded={open} onClick={toggle}>
        <Icon />
        <span className={subject ? "step-label" : "step-label truncate"}>{label}</span>
        {subject && (
          <Subject className="truncate">
            <Exact text={subject} />
          </Subject>
        )}
        {line.purpose && (
          <span className="step-purpose truncate">
            <Exact text={line.purpose} />
          </span>
        )}
        {changes && <DiffStat {...changes} />}
        <StepBadges step={step} />
        <ChevronRight className="chevron" />
      </button>
      {(open || output) && (
        <div className="step-body stack">
          {open && <CallDetails step={step} />}
          {output && (
            <div className="output live-output">
              <pre className="selectable">{plainOutput(output)}</pre>
            </div>
          )}
        </div>
      )}
    </li>
  );
}

const unchosen = new Map([
  ["routine", { label: "Replayed", title: "Repeated from a routine, with no model call" }],
  ["app", { label: "Automatic", title: "Done by Sidepocket itself, with no model call" }],
]);

/** Marks a step that no model chose, and one that did not work. */
export function StepBadges({ step }: { step: CallStep }) {
  const by = unchosen.get(metaOf(step, use(EntriesInView)).by);
  const setback = setbackOf(step);
  return (
    <>
      {by && (
        <span className="badge" data-tone="info" title={by.title}>
          {by.label}
        </span>
      )}
      {setback && (
        <span className="badge" data-tone={setback === "Failed" ? "error" : "warning"}>
          {setback}
        </span>
      )}
    </>
  );
}

function CallDetails({ step }: { step: CallStep }) {
  const { call, result, screenshot } = step;
  const diff = result?.message.result?.diff;
  if (diff) return <Diff diff={diff} />;

  const output = result ? plainOutput(textOf(result.message)) : "";
  const pictures = screenshot ? [screenshot] : result ? picturesOf(result) : [];
  return (
    <>
      {call.arguments && !step.own && <pre className="output selectable muted">{formatArguments(call.arguments)}</pre>}
      {output && <pre className="output selectable">{output}</pre>}
      <div className="attachments">
        {pictures.map((source, index) => (
          <Picture key={index} source={source} label="What the model saw" />
        ))}
      </div>
    </>
  );
}

/** One argument a line, with strings as they are. Arguments that are not JSON show as the model sent them. */
export function formatArguments(json: string): string {
  const lines = Object.entries(parseObject(json)).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return lines.join("\n") || json;
}
