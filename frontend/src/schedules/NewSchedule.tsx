import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { queries } from "../api/queries";
import { useNavigation } from "../navigation/navigation";
import { SessionPicker } from "../session/SessionPicker";
import { ScheduleDialog } from "./ScheduleDialog";

const assistant = { id: 0, title: "Assistant" };

/** A schedule for any session. It starts with the one that is open. */
export function NewSchedule({ onClose }: { onClose: () => void }) {
  const openSession = useNavigation((state) => state.session);
  const [wanted, setWanted] = useState(openSession);
  const sessions = useQuery(queries.sessions).data ?? [];
  const choices = [
    assistant,
    ...sessions.filter(({ id, settings, archived }) => settings.kind !== "assistant" && (!archived || id === wanted)),
  ];
  const chosen = choices.find(({ id }) => id === wanted) ?? assistant;
  return (
    <ScheduleDialog session={chosen.id} when="" message="" onClose={onClose}>
      <SessionPicker
        choices={choices}
        chosen={chosen}
        onChoose={setWanted}
        onClosed={() => document.querySelector<HTMLElement>(".schedule-form textarea")?.focus()}
      />
    </ScheduleDialog>
  );
}
