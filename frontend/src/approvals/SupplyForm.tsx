import { type Ref, useState } from "react";

import { type Answer, Approvals } from "../api";
import { Button } from "../ui/Button";
import { Form, Input } from "../ui/Form";
import { SecretForm } from "./SecretForm";

export type Supply = "secret" | "file" | "location";

interface SupplyProps {
  ref: Ref<HTMLDivElement>;
  supply: Supply;
  /** True when the secret is the phone’s own PIN. */
  locked: boolean;
  disabled: boolean;
  autoFocus: boolean;
  onSupply: (answer: Partial<Answer>) => void;
  onError: (error: unknown) => void;
}

const notes = {
  secret: "It goes only to the phone’s focused field. The model never sees it, and it is not saved.",
  pin: "It is tried once, on the lock screen. The model never sees it, and it is not saved.",
  file: "It is copied to the phone’s Download folder.",
  location: "The emulator will report this as where it is.",
};

const coordinates = /^\s*([-+]?\d+(?:\.\d+)?)[\s,]+([-+]?\d+(?:\.\d+)?)\s*$/;

/** Takes what an authorisation needs. Sending it approves. */
export function SupplyForm({ ref, supply, locked, disabled, autoFocus, onSupply, onError }: SupplyProps) {
  const [text, setText] = useState("");
  const file = supply === "file";
  const submit = () => {
    const place = coordinates.exec(text);
    if (file) onSupply({ file: text.trim() });
    else if (place) onSupply({ location: { latitude: Number(place[1]), longitude: Number(place[2]) } });
    else onError("That is not a location. Give a latitude and a longitude, as in 48.86, 2.35.");
  };
  const pick = () => void Approvals.PickFile().then((path) => setText(path || text), onError);
  return (
    <div ref={ref} className="stack">
      {supply === "secret" ? (
        <SecretForm
          label={locked ? "The phone’s PIN" : "Code or password"}
          action="Send to phone"
          disabled={disabled}
          autoFocus={autoFocus}
          onSubmit={(secret) => onSupply({ secret })}
        />
      ) : (
        <Form className="row" onSubmit={submit}>
          <Input
            label={file ? "The file’s path" : "Latitude, longitude"}
            placeholder={file ? "The file’s path" : "Latitude, longitude: 48.86, 2.35"}
            autoFocus={autoFocus}
            value={text}
            onChange={setText}
          />
          {file && <Button onClick={pick}>Choose…</Button>}
          <Button type="submit" variant="primary" disabled={disabled || !text.trim()}>
            Send to phone
          </Button>
        </Form>
      )}
      <p className="detail">{notes[locked && supply === "secret" ? "pin" : supply]}</p>
    </div>
  );
}
