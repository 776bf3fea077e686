import "./schedules.css";

import { useMutation } from "@tanstack/react-query";
import { CalendarClock, CalendarOff, Pencil, Play } from "lucide-react";
import { useState } from "react";

import { type schedule, Schedules } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { Loaded } from "../ui/States";
import { attempt } from "../ui/toast";
import { EditSchedule } from "./EditSchedule";
import { useSchedules } from "./readings";
import { StartAtLogin } from "./StartAtLogin";
import { LastProblem, Rule, runsOf } from "./Summary";

/** A schedule's confirmation. The subject is its id. */
export function ScheduleCard({ subject }: { subject: string }) {
  const schedules = useSchedules();
  return (
    <div className="card schedule-card" role="group" aria-label="Schedule">
      <Loaded query={schedules}>
        {(all) => {
          const found = all.find(({ id }) => String(id) === subject);
          if (found) return <Confirmation schedule={found} />;
          return (
            <p className="row muted schedule-heading">
              <CalendarOff />
              {schedules.isFetching && !schedules.isFetchedAfterMount ? "Loading…" : "This schedule was removed."}
            </p>
          );
        }}
      </Loaded>
    </div>
  );
}

function Confirmation({ schedule }: { schedule: schedule.Schedule }) {
  const tryNow = useMutation({ mutationFn: () => Schedules.TryNow(schedule.id) });
  const [editing, setEditing] = useState(false);
  const finished = schedule.nextAt === 0;
  return (
    <>
      <div className="stack">
        <div className="schedule-heading">
          <CalendarClock />
          <div className="grow">
            <Rule schedule={schedule} />
            <p className="schedule-message selectable">{schedule.message}</p>
            <p className="detail">{[...runsOf(schedule), schedule.zone].join(" · ")}</p>
          </div>
        </div>
        {tryNow.isError ? <Problem error={tryNow.error} /> : <LastProblem schedule={schedule} />}
      </div>
      {!finished && (
        <>
          <ul className="detail schedule-cautions" aria-label="What would stop a run">
            {schedule.cautions.map((caution) => (
              <li key={caution}>{caution}</li>
            ))}
          </ul>
          <div className="row">
            <Button icon={Play} busy={tryNow.isPending} onClick={() => tryNow.mutate()}>
              Try now
            </Button>
            <Button icon={Pencil} onClick={() => setEditing(true)}>
              Edit
            </Button>
            <Confirm
              question="Delete this schedule? Its session stays."
              action="Delete schedule"
              onConfirm={() => attempt(Schedules.Delete(schedule.id))}
            >
              <Button variant="quiet">Cancel schedule</Button>
            </Confirm>
            <label className="row muted schedule-login">
              Start at login
              <StartAtLogin />
            </label>
          </div>
        </>
      )}
      {editing && <EditSchedule schedule={schedule} onClose={() => setEditing(false)} />}
    </>
  );
}
