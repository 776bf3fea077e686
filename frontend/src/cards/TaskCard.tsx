import { Smartphone, Square } from "lucide-react";

import { Sessions } from "../api";
import { openSession } from "../navigation/navigation";
import { ResumeButton, useStandstill } from "../phone/Standstill";
import { isRunning, useSession } from "../session/state";
import { SessionMark } from "../sidebar/SessionMark";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";

/** A task that the Assistant has started, for as long as it has not ended. Its report then takes over. */
export function TaskCard({ subject }: { subject: string }) {
  const task = useSession(Number(subject));
  const still = useStandstill(task);
  if (!task || task.state === "idle" || task.state === "failed") return null;
  return (
    <div className="card" role="group" aria-label="Task">
      <div className="row">
        <Smartphone />
        <span className="truncate">{task.title}</span>
        <SessionMark session={task} />
        <span className="grow" />
        {still?.paused && <ResumeButton serial={still.paused} />}
        {task.state === "interrupted" && <Button onClick={() => attempt(Sessions.Continue(task.id))}>Continue</Button>}
        <Button onClick={() => openSession(task.id)}>Watch</Button>
        {isRunning(task) && (
          <Button variant="quiet" icon={Square} onClick={() => attempt(Sessions.Stop(task.id))}>
            Stop
          </Button>
        )}
      </div>
      {still && <p className="detail">{still.words}</p>}
    </div>
  );
}
