import type { schedule } from "../api";
import { Callout } from "../ui/Callout";
import { capitalise } from "../ui/format";

const outcomes: Record<string, string> = {
  sent: "Last sent",
  missed: "Missed",
  skipped: "Skipped",
  retrying: "Last tried",
  failed: "Not sent",
};

/** The rule, with a badge for a schedule that is not simply going to run. */
export function Rule({ schedule }: { schedule: schedule.Schedule }) {
  const ending = schedule.outcome === "sent" ? "Finished" : "Did not run";
  const going = schedule.paused ? "Paused" : schedule.outcome === "retrying" && "Waiting";
  const state = schedule.nextAt === 0 ? ending : going;
  const rule = schedule.repeats || !schedule.next ? schedule.rule : capitalise(schedule.next);
  return (
    <div className="row item-title">
      <span className="truncate" title={rule}>
        {rule}
      </span>
      {state && <span className="badge">{state}</span>}
    </div>
  );
}

/** The next run and the last, in words. */
export function runsOf({ next, paused, repeats, last, outcome }: schedule.Schedule): string[] {
  const coming = repeats ? !paused && `Next run ${next}` : "Runs once";
  return [next && coming, last && `${outcomes[outcome] ?? outcome} ${last}`].filter(
    (words): words is string => !!words,
  );
}

/** Why the last run did not happen. */
export function LastProblem({ schedule: { outcome, problem } }: { schedule: schedule.Schedule }) {
  if (!problem) return null;
  return (
    <Callout level="warning" message={outcome === "retrying" ? `Trying again each minute. ${problem}` : problem} />
  );
}
