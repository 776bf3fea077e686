import { useQuery } from "@tanstack/react-query";
import { File, Hand, KeyRound, MapPin, ShieldUser } from "lucide-react";
import { useState } from "react";

import { type agent, Phones } from "../api";
import { queries } from "../api/queries";
import { composerId } from "../composer/focus";
import { openPhonePanel } from "../phone/panel";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { attempt } from "../ui/toast";
import { useNow } from "../ui/useNow";
import { type Asked, Card, Words } from "./Card";
import { type Supply, SupplyForm } from "./SupplyForm";
import { useAnswer } from "./useAnswer";

/** Each capability in plain words, with what is usually supplied for it. */
const capabilities = new Map<string, [words: string, supply?: Supply]>([
  ["camera", ["the camera", "file"]],
  ["photos", ["a photo", "file"]],
  ["qr", ["a QR code"]],
  ["microphone", ["the microphone"]],
  ["voice", ["your voice"]],
  ["nfc", ["an NFC tap"]],
  ["sms", ["a text message code", "secret"]],
  ["2fa", ["a verification code", "secret"]],
  ["location", ["a location", "location"]],
  ["biometric", ["your fingerprint or face"]],
  ["unlock", ["its PIN", "secret"]],
  ["notification", ["a notification"]],
  ["contacts", ["your contacts"]],
  ["calendar", ["your calendar"]],
  ["files", ["a file", "file"]],
  ["oauth", ["a sign-in", "secret"]],
  ["payment", ["a payment"]],
  ["permission", ["a permission"]],
]);

const supplies = [
  { kind: "secret", icon: KeyRound, label: "Give a code or password" },
  { kind: "file", icon: File, label: "Give a file" },
  { kind: "location", icon: MapPin, label: "Give a location" },
] as const;

export function AuthCard({ asked, question }: { asked: Asked; question: agent.Question }) {
  const { id, deadline } = asked.approval;
  const { phone, capability = "" } = question;
  const [words, usual] = capabilities.get(capability) ?? [];
  const emulator = useQuery(queries.devices).data?.devices.some((each) => each.serial === phone && each.emulator);
  const offered = phone ? supplies.filter(({ kind }) => kind !== "location" || emulator) : [];
  const [chosen, choose] = useState<Supply | "hands">();
  const supply = offered.find(({ kind }) => kind === (chosen ?? usual))?.kind;
  const { closed, error, setError, send } = useAnswer(id);

  const takeOver = (serial: string) => {
    choose("hands");
    openPhonePanel(serial);
    attempt(Phones.Pause(serial, true));
  };
  // What has been typed goes with the yes, whichever button gives that.
  const [form, setForm] = useState<HTMLDivElement | null>(null);
  const approve = () => {
    const field = form?.querySelector("input");
    if (field?.value.trim()) field.form?.requestSubmit();
    else send({});
  };
  const locked = capability === "unlock";
  const title = locked ? "The phone is locked" : `The agent needs you${words ? ` for ${words}` : ""}`;

  return (
    <Card asked={asked} icon={ShieldUser} title={title} badge={deadline && <Countdown deadline={deadline} />}>
      <Words question={question} />
      {chosen === "hands" && (
        <p className="detail">Do it in the phone panel or on the phone itself, then press Done.</p>
      )}
      {supply && (
        <SupplyForm
          key={supply}
          ref={setForm}
          supply={supply}
          locked={locked}
          disabled={closed}
          autoFocus={chosen !== undefined || (supply === "secret" && composerIsIdle())}
          onSupply={send}
          onError={setError}
        />
      )}
      <Problem error={error} />
      <footer>
        <Button variant={supply ? "plain" : "primary"} disabled={closed} onClick={approve}>
          {chosen === "hands" ? "Done" : "Approve"}
        </Button>
        <Button disabled={closed} onClick={() => send({ allow: false })}>
          Reject
        </Button>
        {phone && (
          <Button icon={Hand} onClick={() => takeOver(phone)}>
            Take over
          </Button>
        )}
        <span className="approval-supplies">
          {offered.map(({ kind, icon, label }) => (
            <IconButton
              key={kind}
              icon={icon}
              label={label}
              aria-expanded={kind === supply}
              onClick={() => choose(kind)}
            />
          ))}
        </span>
      </footer>
    </Card>
  );
}

/** A code typed into a composer that happens to have the focus would be saved and sent to the model. */
function composerIsIdle(): boolean {
  const focused = document.activeElement;
  return focused instanceof HTMLTextAreaElement && focused.id === composerId && focused.value === "";
}

function Countdown({ deadline }: { deadline: number }) {
  const seconds = Math.max(0, Math.floor((deadline - useNow(1000)) / 1000));
  return (
    <span className="badge" role="timer" title="With no answer by then, the task ends">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")} left
    </span>
  );
}
