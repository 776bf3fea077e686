import "./timeline.css";

import { ChevronRight } from "lucide-react";

import type { Live } from "../api";
import { Picture } from "../ui/Picture";
import { describeCall, setbackOf, summarise } from "./describe";
import { useFold } from "./folds";
import type { Step } from "./rows";
import { CallView, ThinkingView } from "./StepView";

/** A timeline this short is never folded, and a longer one shows this many of its steps while it runs. */
const fewSteps = 4;
const screensShown = 7;

interface TimelineProps {
  id: string;
  steps: Step[];
  found: number;
  live: Live | null;
}

export function Timeline({ id, steps, found, live }: TimelineProps) {
  const [open, toggle] = useFold(id, found !== 0);
  const foldable = steps.length > fewSteps;
  // Calls run in order, so the one at work is the first with no result.
  const current = live && steps.find((step) => step.kind === "call" && !step.result);
  const from = current ? Math.min(steps.indexOf(current), steps.length - fewSteps) : steps.length - fewSteps;
  const shown = !foldable || open ? steps : live ? steps.slice(from, from + fewSteps) : [];
  const failures = steps.filter((step) => setbackOf(step) === "Failed").length;

  return (
    <div className="timeline" data-foldable={foldable}>
      {foldable && (
        <button type="button" className="step-line" aria-expanded={open} onClick={toggle}>
          <ChevronRight className="chevron" />
          <span className="truncate">{summarise(steps)}</span>
          {failures > 0 && <span className="badge">{failures} failed</span>}
        </button>
      )}
      <ol>
        {shown.map((step) =>
          step.kind === "thinking" ? (
            <ThinkingView key={step.key} step={step} />
          ) : (
            <CallView
              key={step.key}
              step={step}
              found={step.entries.includes(found)}
              live={step === current ? live : null}
            />
          ),
        )}
      </ol>
      <Screens steps={steps} />
    </div>
  );
}

/** The last screens that a phone task saw, side by side. */
function Screens({ steps }: { steps: Step[] }) {
  const seen = steps.flatMap((step) =>
    step.kind === "call" && step.screenshot ? { step, source: step.screenshot } : [],
  );
  if (seen.length === 0) return null;
  return (
    <div className="screens">
      {seen.slice(-screensShown).map(({ step, source }) => (
        <Picture key={step.key} source={source} label={`The screen before: ${describeCall(step).label}`} />
      ))}
    </div>
  );
}
