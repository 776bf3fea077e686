import { useMutation } from "@tanstack/react-query";
import { Hourglass, MessageSquare, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";

import { type schedule, Schedules } from "../api";
import { openSession } from "../navigation/navigation";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { Select } from "../ui/Dropdown";
import { attempt } from "../ui/toast";
import { EditSchedule } from "./EditSchedule";
import { formatMinutes, minuteOptions } from "./minutes";
import { LastProblem, Rule, runsOf } from "./Summary";

const cutOffs = [5, 15, 60, 120, 360, 720, 1440, 10080];

export function ScheduleRow({ schedule }: { schedule: schedule.Schedule }) {
  const { id, paused, cutOffMinutes } = schedule;
  const tryNow = useMutation({ mutationFn: () => Schedules.TryNow(id) });
  const [editing, setEditing] = useState(false);
  const finished = schedule.nextAt === 0;
  return (
    <div className="stack schedule-row">
      <div className="row">
        <div className="grow">
          <Rule schedule={schedule} />
          <p className="schedule-message selectable">{schedule.message}</p>
          <p className="detail">{runsOf(schedule).join(" · ")}</p>
        </div>
        <Button busy={tryNow.isPending} onClick={() => tryNow.mutate()}>
          Try now
        </Button>
        <IconButton icon={Pencil} label="Edit" onClick={() => setEditing(true)} />
        {!finished && (
          <IconButton
            icon={paused ? Play : Pause}
            label={paused ? "Resume" : "Pause"}
            onClick={() => attempt(Schedules.Pause(id, !paused))}
          />
        )}
        <Confirm
          question="Delete this schedule? Its session stays."
          action="Delete schedule"
          onConfirm={() => attempt(Schedules.Delete(id))}
        >
          <IconButton icon={Trash2} label="Delete" />
        </Confirm>
      </div>
      <div className="row item-choices">
        <Button
          variant="quiet"
          icon={MessageSquare}
          title="Open the session"
          onClick={() => openSession(schedule.session)}
        >
          <span className="truncate">{schedule.sessionTitle}</span>
        </Button>
        {!finished && (
          <Select
            label="Cut-off"
            icon={Hourglass}
            value={String(cutOffMinutes)}
            options={minuteOptions(cutOffs, cutOffMinutes, (minutes) => `Up to ${formatMinutes(minutes)} late`)}
            onChange={(minutes) => attempt(Schedules.SetCutOff(id, Number(minutes)))}
          />
        )}
      </div>
      {tryNow.isError ? <Problem error={tryNow.error} /> : <LastProblem schedule={schedule} />}
      {editing && <EditSchedule schedule={schedule} onClose={() => setEditing(false)} />}
    </div>
  );
}
