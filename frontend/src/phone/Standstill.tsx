import { useQuery } from "@tanstack/react-query";
import { CirclePause, Hourglass, type LucideIcon, Play, Unplug } from "lucide-react";

import { Phones, type Session } from "../api";
import { queries } from "../api/queries";
import { isTask } from "../session/state";
import { Button } from "../ui/Button";
import { attempt } from "../ui/toast";

/** Why a task that runs is not at work. */
export interface Standstill {
  label: string;
  words: string;
  icon: LucideIcon;
  /** The phone that waits for Resume, or "". */
  paused: string;
}

export function useStandstill(session: Session | undefined): Standstill | null {
  const enabled = !!session && isTask(session) && session.state === "working";
  const uses = useQuery({ ...queries.phoneUses, enabled }).data;
  const use = enabled && uses?.find((each) => each.session === session.id || each.queued.includes(session.id));
  if (!use) return null;
  const paused = use.paused ? use.serial : "";
  if (use.session !== session.id) {
    const words = paused ? "Queued behind a paused task" : "Queued behind another task on this phone";
    return { label: "Queued", words, icon: Hourglass, paused };
  }
  if (paused) return { label: "Paused", words: "Paused while you have the phone", icon: CirclePause, paused };
  return use.away
    ? { label: "Paused", words: "Paused until the phone is connected again", icon: Unplug, paused }
    : null;
}

export function ResumeButton({ serial }: { serial: string }) {
  return (
    <Button variant="primary" icon={Play} onClick={() => attempt(Phones.Pause(serial, false))}>
      Resume
    </Button>
  );
}
