import { useMutation, useQuery } from "@tanstack/react-query";
import { Camera, Smartphone, Unplug } from "lucide-react";

import { type Device, type DeviceList, Phones } from "../api";
import { refresh } from "../api/cache";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { CheckAgain } from "../ui/CheckAgain";
import { capitalise } from "../ui/format";
import { Picture } from "../ui/Picture";
import { Item, Section } from "../ui/Section";
import { Sentence } from "../ui/Sentence";
import { Empty, Loaded } from "../ui/States";
import { attempt } from "../ui/toast";
import { WifiForm } from "./WifiForm";

export function DevicesScreen() {
  const devices = useQuery(queries.devices);
  return (
    <>
      <Section
        title="Phones"
        description="Android phones and emulators that adb can reach."
        action={<CheckAgain busy={devices.isFetching} check={devices.refetch} />}
      >
        <Loaded query={devices} label="Looking for phones…">
          {(list) => <DeviceCard list={list} />}
        </Loaded>
      </Section>
      {devices.data?.adbFound && <WifiForm />}
    </>
  );
}

function DeviceCard({ list }: { list: DeviceList }) {
  return (
    <div className="card">
      {list.devices.length === 0 && (
        <div>
          <Empty icon={list.adbFound ? Smartphone : Unplug} title={list.adbFound ? "No phone yet" : "adb is missing"}>
            <p className="selectable">
              <Sentence text={list.problem} />
            </p>
          </Empty>
        </div>
      )}
      {list.devices.map((device) => (
        <DeviceItem key={device.serial} device={device} />
      ))}
    </div>
  );
}

function DeviceItem({ device }: { device: Device }) {
  const { serial, name } = device;
  const ready = device.state === "device";
  const screenshot = useMutation({ mutationFn: () => Phones.Screenshot(serial) });
  const makeDefault = () => attempt(Phones.SetDefault(serial).then(() => refresh(queries.devices.queryKey)));
  const title = (
    <>
      <span className="truncate">{name}</span>
      <span className="badge" data-tone={ready ? "good" : "warning"}>
        {ready ? "Ready" : capitalise(device.state)}
      </span>
      {device.default && <span className="badge">Default</span>}
    </>
  );
  return (
    <div className="stack">
      <Item title={title} detail={device.emulator ? `${serial} · emulator` : serial}>
        {ready && !device.default && <Button onClick={makeDefault}>Make default</Button>}
        {ready && (
          <Button icon={Camera} busy={screenshot.isPending} onClick={() => screenshot.mutate()}>
            Test screenshot
          </Button>
        )}
      </Item>
      {device.problem && <Callout level="warning" message={device.problem} />}
      <Problem error={screenshot.error} />
      {screenshot.data && (
        <div className="row">
          <Picture source={screenshot.data} label={`The screen of ${name}`} />
        </div>
      )}
    </div>
  );
}
