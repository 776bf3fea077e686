import { CalendarClock, CircleAlert, CircleCheck, CircleStop, RotateCcw } from "lucide-react";
import { useState } from "react";

import { type Entry, type message, Sessions } from "../api";
import { textOf } from "../api/message";
import { Markdown } from "../markdown/Markdown";
import { openSession } from "../navigation/navigation";
import { ScheduleDialog } from "../schedules/ScheduleDialog";
import { isTask, useSession } from "../session/state";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { attempt } from "../ui/toast";
import { BroughtFiles } from "./BroughtFiles";

const outcomes = {
  succeeded: { label: "Done", icon: CircleCheck, tone: "good" },
  failed: { label: "Not done", icon: CircleAlert, tone: "error" },
  stopped: { label: "Stopped", icon: CircleStop, tone: undefined },
};

interface ReportProps {
  entry: Entry;
  report: message.Report;
  task?: string;
}

/** Word of a task's or another session's work. The heading is the app's own, whatever a narrator wrote under it. */
export function ReportView({ entry, report, task }: ReportProps) {
  const { stage } = report;
  const text = textOf(entry.message);
  if (stage !== "succeeded" && stage !== "failed" && stage !== "stopped") {
    return (
      <p className="row progress-line selectable" dir="auto" title={report.title}>
        <span className="dot" />
        {text}
      </p>
    );
  }
  const { label, icon: Icon, tone } = outcomes[stage];
  return (
    <article className="card report" aria-label={`${label}: ${report.title}`}>
      <header className="row">
        <Icon data-tone={tone} />
        <strong>{label}</strong>
        <span className="grow truncate muted">{report.title}</span>
        <Actions entry={entry} report={report} task={task} />
        {stage !== "stopped" && <CopyButton text={text} label="Copy result" />}
      </header>
      {stage !== "stopped" && (
        <div className="stack">
          {report.reason && <Markdown text={report.reason} />}
          <Markdown text={text} />
          <BroughtFiles entry={entry} />
        </div>
      )}
    </article>
  );
}

function Actions({ entry, report, task = report.title }: ReportProps) {
  const source = useSession(report.session);
  const [scheduling, setScheduling] = useState(false);
  if (!source) return null;
  return (
    <>
      {report.stage === "succeeded" && isTask(source) && (
        <Button variant="quiet" icon={CalendarClock} onClick={() => setScheduling(true)}>
          Schedule
        </Button>
      )}
      {report.stage === "failed" && source.state === "failed" && (
        <Button variant="quiet" icon={RotateCcw} onClick={() => attempt(Sessions.Continue(source.id))}>
          Retry
        </Button>
      )}
      <Button variant="quiet" onClick={() => openSession(source.id)}>
        {isTask(source) ? "Steps" : "Open"}
      </Button>
      {scheduling && (
        <ScheduleDialog session={entry.session} message={`/run ${task}`} onClose={() => setScheduling(false)} />
      )}
    </>
  );
}
