import "./schedules.css";

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";

import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Item, Section } from "../ui/Section";
import { Sentence } from "../ui/Sentence";
import { Empty, Loaded } from "../ui/States";
import { Heartbeat } from "./Heartbeat";
import { NewSchedule } from "./NewSchedule";
import { readings, useSchedules } from "./readings";
import { ScheduleRow } from "./ScheduleRow";
import { StartAtLogin } from "./StartAtLogin";

export function SchedulesScreen() {
  const schedules = useSchedules();
  const zone = useQuery(readings.zone).data;
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Section
        title="Scheduled messages"
        description={zone && `Times are in ${zone.problem ? "this computer’s" : "your"} time zone, ${zone.name}.`}
        action={
          <Button icon={Plus} onClick={() => setAdding(true)}>
            New schedule
          </Button>
        }
      >
        {zone?.problem && <Callout level="warning" message={zone.problem} />}
        <Loaded query={schedules}>
          {(all) => (
            <div className="card">
              {all.length === 0 && (
                <Empty icon={CalendarClock} title="Nothing is scheduled">
                  <p>
                    <Sentence text="Add one here, ask the Assistant, or type `/schedule` in any session." />
                  </p>
                </Empty>
              )}
              {all.map((schedule) => (
                <ScheduleRow key={schedule.id} schedule={schedule} />
              ))}
            </div>
          )}
        </Loaded>
        <div className="card">
          <Item title="Start at login" detail="Schedules run only while Sidepocket is open and the computer is awake.">
            <StartAtLogin />
          </Item>
        </div>
      </Section>
      <Heartbeat />
      {adding && <NewSchedule onClose={() => setAdding(false)} />}
    </>
  );
}
