import { useMutation } from "@tanstack/react-query";
import { Camera, MonitorSmartphone, Stethoscope } from "lucide-react";
import { useState } from "react";

import { type Device, Phones } from "../api";
import { refresh } from "../api/cache";
import { queries } from "../api/queries";
import { PhonePanel } from "../phone/PhonePanel";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { capitalise } from "../ui/format";
import { Picture } from "../ui/Picture";
import { Item } from "../ui/Section";
import { attempt } from "../ui/toast";
import { Checkup } from "./Checkup";
import { GetScrcpy } from "./GetScrcpy";
import { ForgetPin, KeepPin } from "./Pin";
import { isReady } from "./setup";

export function DeviceItem({ device }: { device: Device }) {
  const { serial, name } = device;
  const ready = isReady(device);
  const [shown, show] = useState<"pin" | "panel" | null>(null);
  const screenshot = useMutation({ mutationFn: () => Phones.Screenshot(serial) });
  const check = useMutation({ mutationFn: () => Phones.Check(serial) });
  const title = (
    <>
      <span className="truncate">{name}</span>
      <span className="badge" data-tone={ready ? "good" : "warning"}>
        {ready ? "Ready" : capitalise(device.state)}
      </span>
      {device.default && <span className="badge">Default</span>}
      {device.hasPin && <span className="badge">PIN kept</span>}
    </>
  );
  return (
    <div className="stack">
      <Item title={title} detail={device.emulator ? `${serial} · emulator` : serial}>
        {ready && !device.default && <Button onClick={() => setDefault(serial)}>Make default</Button>}
        {device.default && <UnsetDefault />}
        {device.hasPin && <ForgetPin serial={serial} />}
        {ready && !device.hasPin && shown !== "pin" && <Button onClick={() => show("pin")}>Keep its PIN…</Button>}
      </Item>
      {shown === "pin" && <KeepPin serial={serial} onDone={() => show(null)} />}
      {ready && (
        <div className="row">
          <Button icon={MonitorSmartphone} onClick={() => show("panel")}>
            Live screen
          </Button>
          <Button icon={Camera} busy={screenshot.isPending} onClick={() => screenshot.mutate()}>
            Test screenshot
          </Button>
          <Button
            icon={Stethoscope}
            busy={check.isPending}
            title="Tries each thing that tasks rely on, in under a minute, and changes nothing"
            onClick={() => check.mutate()}
          >
            Check this phone
          </Button>
        </div>
      )}
      {device.problem && <Callout level="warning" message={device.problem} />}
      {device.asciiOnly && <GetScrcpy />}
      <Problem error={screenshot.error ?? check.error} />
      {check.data && <Checkup checkup={check.data} />}
      {screenshot.data && (
        <div className="row">
          <Picture source={screenshot.data} label={`The screen of ${name}`} />
        </div>
      )}
      {shown === "panel" && (
        <Dialog title={name} className="phone-dialog" onClose={() => show(null)}>
          <PhonePanel serial={serial} onClose={() => show(null)} />
        </Dialog>
      )}
    </div>
  );
}

function setDefault(serial: string) {
  attempt(Phones.SetDefault(serial).then(() => refresh(queries.devices.queryKey)));
}

export function UnsetDefault() {
  return <Button onClick={() => setDefault("")}>Unset default</Button>;
}
