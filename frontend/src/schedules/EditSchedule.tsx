import { type schedule, Schedules } from "../api";
import { Dialog } from "../ui/Dialog";
import { ScheduleForm } from "./ScheduleForm";

export function EditSchedule({ schedule, onClose }: { schedule: schedule.Schedule; onClose: () => void }) {
  const save = (when: string, message: string) => Schedules.Edit(schedule.id, when, message).then(onClose);
  return (
    <Dialog title="Edit schedule" className="prompt wide schedule-dialog" onClose={onClose}>
      <h2>Edit schedule</h2>
      <ScheduleForm editing initial={schedule} onSave={save} onCancel={onClose} />
    </Dialog>
  );
}
