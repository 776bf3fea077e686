import { useQuery } from "@tanstack/react-query";
import { HeartPulse } from "lucide-react";

import { Window } from "../api";
import { queries } from "../api/queries";
import { useUnsaved } from "../assistant/unsaved";
import { openOverlay } from "../navigation/navigation";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Select } from "../ui/Dropdown";
import { plural } from "../ui/format";
import { Item, Section } from "../ui/Section";
import { attempt } from "../ui/toast";
import { formatMinutes, minuteOptions } from "./minutes";
import { readings } from "./readings";

const setting = "assistant.heartbeatMinutes";
const intervals = [0, 15, 30, 60, 120, 240, 720, 1440];

function every(minutes: number): string {
  return minutes === 0 ? "Off" : `Every ${formatMinutes(minutes).replace(/^1 /, "")}`;
}

function editChecklist() {
  useUnsaved.setState({ part: "workspace", file: "HEARTBEAT.md" });
  openOverlay("assistant");
}

export function Heartbeat() {
  const minutes = Number(useQuery(queries.settings).data?.[setting] ?? 0);
  const checklist = useQuery(readings.checklist);
  const count = checklist.data?.length;
  return (
    <Section
      title="Heartbeat"
      description="The Assistant goes through a checklist, and speaks only if something needs you."
    >
      <div className="card">
        <Item title="Interval" detail="Each beat asks the model. Off costs nothing.">
          <Select
            label="Heartbeat"
            icon={HeartPulse}
            value={String(minutes)}
            options={minuteOptions(intervals, minutes, every)}
            onChange={(value) => attempt(Window.SetSetting(setting, value))}
          />
        </Item>
        <Item
          title="Checklist"
          detail={
            count
              ? `${plural(count, "item")} in \`HEARTBEAT.md\`.`
              : "Nothing runs until `HEARTBEAT.md` has a list in it."
          }
        >
          <Button onClick={editChecklist}>Edit the checklist</Button>
        </Item>
      </div>
      <Problem error={checklist.error} />
    </Section>
  );
}
