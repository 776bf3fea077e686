import "./phone.css";

import { useQuery } from "@tanstack/react-query";
import { ChevronLeft, Circle, Hand, Play, Square, Sun, Unplug, X } from "lucide-react";
import { useMemo, useState } from "react";

import { type phone, Phones } from "../api";
import { failureOf } from "../api/failure";
import { queries } from "../api/queries";
import type { Opened } from "../session/useFeed";
import { describeCall } from "../transcript/describe";
import { StepBadges } from "../transcript/StepView";
import { Button, IconButton } from "../ui/Button";
import { Sentence } from "../ui/Sentence";
import { Empty, Loading } from "../ui/States";
import { attempt, toast } from "../ui/toast";
import { inputQueue } from "./input";
import { usePhoneName } from "./panel";
import { Screen, TouchMark } from "./Screen";
import { phoneSteps, type PhoneStep } from "./steps";
import { StepStrip } from "./StepStrip";
import { Touchpad } from "./Touchpad";
import { useLiveScreen } from "./useLiveScreen";

interface PhonePanelProps {
  serial: string;
  /** The task whose steps go under the screen. */
  session?: Opened | null;
  /** True while something lies over the panel. */
  covered?: boolean;
  onClose: () => void;
}

/** A phone's live screen, which a person can use. Give it its serial as its key. */
export function PhonePanel({ serial, session, covered = false, onClose }: PhonePanelProps) {
  const name = usePhoneName(serial, true);
  const holder = useHolder(serial);
  const entries = session?.feed.page.entries;
  const steps = useMemo(() => phoneSteps(entries ?? []), [entries]);
  const [shownKey, show] = useState("");
  const shown = steps.find(({ key }) => key === shownKey);
  const pause = (paused: boolean) => {
    show("");
    attempt(Phones.Pause(serial, paused));
  };

  return (
    <aside className="phone-panel" aria-label="Phone panel">
      <header className="row">
        <h2 className="truncate">{name}</h2>
        {holder === "person" && (
          <span className="badge" data-tone="warning" role="status">
            Paused
          </span>
        )}
        <span className="grow" />
        {holder === "task" && (
          <Button icon={Hand} title="Pause the task and use the phone yourself" onClick={() => pause(true)}>
            Take over
          </Button>
        )}
        {holder === "person" && (
          <Button variant="primary" icon={Play} onClick={() => pause(false)}>
            Resume
          </Button>
        )}
        <IconButton icon={X} label="Close the phone panel" onClick={onClose} />
      </header>
      {shown ? (
        <PastStep step={shown} onLeave={() => show("")} />
      ) : (
        <LiveScreen serial={serial} wanted={!covered} busy={holder === "task"} />
      )}
      {session && <StepStrip opened={session} steps={steps} shown={shown} onShow={show} />}
    </aside>
  );
}

/** "task" while one is at work on the phone, and "person" while it is paused. One that waits for an answer is neither. */
function useHolder(serial: string): "task" | "person" | null {
  const use = useQuery(queries.phoneUses).data?.find((each) => each.serial === serial);
  const asking = useQuery(queries.approvals).data?.some(({ session }) => session === use?.session);
  if (use?.paused) return "person";
  return use?.session && !asking ? "task" : null;
}

const buttons = [
  { label: "Back", icon: ChevronLeft, input: { kind: "key", text: "BACK" } },
  { label: "Home", icon: Circle, input: { kind: "key", text: "HOME" } },
  { label: "Recent apps", icon: Square, input: { kind: "key", text: "APP_SWITCH" } },
  { label: "Wake the screen", icon: Sun, input: { kind: "wake" } },
];

function LiveScreen({ serial, wanted, busy }: { serial: string; wanted: boolean; busy: boolean }) {
  const { source, error } = useLiveScreen(serial, wanted);
  const [enqueue] = useState(() =>
    inputQueue(
      (input: phone.Input) => Phones.Control(serial, input),
      (failure) => toast("error", failureOf(failure).message),
    ),
  );
  // Touching the phone takes it over, so that two never work it at once.
  const send = (input: phone.Input) => {
    if (busy) attempt(Phones.Pause(serial, true));
    enqueue(input);
  };
  return (
    <>
      <div className="phone-stage">
        {source ? (
          <Screen source={source} label="The live screen">
            <Touchpad send={send} />
          </Screen>
        ) : error ? (
          <Empty icon={Unplug} title="No picture">
            <p className="selectable">
              <Sentence text={failureOf(error).message} />
            </p>
          </Empty>
        ) : (
          <Loading label="Reading the screen…" />
        )}
      </div>
      <div className="phone-keys">
        {buttons.map(({ label, icon, input }) => (
          <IconButton key={label} icon={icon} label={label} repeats disabled={!source} onClick={() => send(input)} />
        ))}
      </div>
    </>
  );
}

function PastStep({ step, onLeave }: { step: PhoneStep; onLeave: () => void }) {
  const { label, subject } = describeCall(step);
  return (
    <>
      <div className="phone-stage">
        <Screen source={step.screenshot} label="The screen before this step">
          <TouchMark touch={step.touch} />
        </Screen>
      </div>
      <div className="row">
        <span className="truncate grow" title={`${label} ${subject}`}>
          {label} {subject}
        </span>
        <StepBadges step={step} />
        <Button onClick={onLeave}>Live</Button>
      </div>
    </>
  );
}
