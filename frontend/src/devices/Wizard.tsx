import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, Check } from "lucide-react";
import { useState } from "react";

import { type Device, type DeviceList, Phones } from "../api";
import { fresh } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Picture } from "../ui/Picture";
import { Section } from "../ui/Section";
import { Spinner } from "../ui/Spinner";
import { Debugging } from "./Debugging";
import { GetScrcpy } from "./GetScrcpy";
import { GetTools } from "./GetTools";
import { closeWizard, isReady, progressOf } from "./setup";

const titles = [
  "Get Android’s tools",
  "Turn on USB debugging and plug in",
  "Allow this computer",
  "Check that it works",
];

export function Wizard({ list }: { list: DeviceList }) {
  const [before] = useState(list.devices);
  const { step, device } = progressOf(list, before);
  const body = device ? (
    isReady(device) ? (
      <Proof device={device} />
    ) : (
      <Allow device={device} />
    )
  ) : list.adbFound ? (
    <Debugging />
  ) : (
    <GetTools />
  );
  return (
    <Section
      title="Connect a phone"
      description="For Android 7 or later. Nothing is installed on the phone, and each step moves on by itself."
      action={
        <Button variant="quiet" icon={ArrowLeft} autoFocus onClick={closeWizard}>
          All devices
        </Button>
      }
    >
      <ol className="card wizard">
        {titles.map((title, index) => (
          <li key={title} aria-current={index === step ? "step" : undefined}>
            <span className="wizard-mark" data-tone={index < step ? "good" : index === step ? "info" : undefined}>
              {index < step ? <Check role="img" aria-label="Done" /> : index + 1}
            </span>
            <div className="stack grow">
              <h4>{title}</h4>
              {index === step && body}
            </div>
          </li>
        ))}
      </ol>
      <p className="for-screen-readers" role="status">
        Step {step + 1}: {titles[step]}
      </p>
    </Section>
  );
}

function Allow({ device }: { device: Device }) {
  if (device.state !== "unauthorized") return <Callout level="warning" message={device.problem} />;
  return (
    <>
      <ol className="instructions">
        <li>Unlock the phone. It asks “Allow USB debugging?”</li>
        <li>
          Tick <b>Always allow from this computer</b>, so that tasks can run while you are away.
        </li>
        <li>
          Tap <b>Allow</b>. If it does not ask, plug it in again.
        </li>
      </ol>
      <p className="row muted">
        <Spinner /> Found {device.serial}. Waiting for you to allow it…
      </p>
    </>
  );
}

function Proof({ device: { serial, name, asciiOnly } }: { device: Device }) {
  const screenshot = useQuery({ ...fresh(["screenshot", serial], () => Phones.Screenshot(serial)), gcTime: 0 });
  return (
    <div className="wizard-proof">
      {screenshot.data && <Picture source={screenshot.data} label={`The screen of ${name}`} />}
      <div className="stack grow">
        {screenshot.isPending && <p className="muted">Taking a test screenshot…</p>}
        {screenshot.isSuccess && <p>{name} is connected. This is its screen; if it is black, wake the phone.</p>}
        <Problem error={screenshot.error} />
        {asciiOnly && <GetScrcpy />}
        <div className="row">
          <Button variant="primary" onClick={closeWizard}>
            Done
          </Button>
          <Button busy={screenshot.isFetching} onClick={() => void screenshot.refetch()}>
            Another screenshot
          </Button>
        </div>
      </div>
    </div>
  );
}
