import { type ReactNode, useState } from "react";

import { Schedules } from "../api";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ScheduleCard } from "./ScheduleCard";
import { ScheduleForm } from "./ScheduleForm";

interface ScheduleDialogProps {
  /** The id of the session that gets the message; 0 is the Assistant's chat. */
  session: number;
  message: string;
  onClose: () => void;
  when?: string;
  /** Chooses the session, beside the buttons. */
  children?: ReactNode;
}

/** Asks when to send a message, and then confirms it. */
export function ScheduleDialog({ session, message, onClose, when = "every day 8:00", children }: ScheduleDialogProps) {
  const [added, setAdded] = useState(0);
  const add = async (phrase: string, text: string) => setAdded((await Schedules.Add(session, phrase, text)).id);
  const title = added ? "Scheduled" : "New schedule";
  return (
    <Dialog title={title} className="prompt wide schedule-dialog" onClose={onClose}>
      <h2>{title}</h2>
      {added ? (
        <>
          <ScheduleCard subject={String(added)} />
          <footer>
            <Button variant="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </footer>
        </>
      ) : (
        <ScheduleForm initial={{ when, message }} onSave={add} onCancel={onClose}>
          {children}
        </ScheduleForm>
      )}
    </Dialog>
  );
}
