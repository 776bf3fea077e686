import "./devices.css";

import { useQuery } from "@tanstack/react-query";
import { Plus, Smartphone, Unplug } from "lucide-react";
import { useState } from "react";

import type { DeviceList } from "../api";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { CheckAgain } from "../ui/CheckAgain";
import { Item, Section } from "../ui/Section";
import { Sentence } from "../ui/Sentence";
import { Empty, Loaded } from "../ui/States";
import { DeviceItem, UnsetDefault } from "./DeviceItem";
import { Emulators } from "./Emulators";
import { ForgetPin } from "./Pin";
import { WifiForm } from "./WifiForm";
import { openWizard, useLookAgain, useWizardOpen } from "./setup";
import { Wizard } from "./Wizard";

export function DevicesScreen() {
  const devices = useQuery(queries.devices);
  useLookAgain(devices.data);
  const wizardOpen = useWizardOpen();
  const [afterWizard, setAfterWizard] = useState(false);
  if (wizardOpen && !afterWizard) setAfterWizard(true);
  if (wizardOpen) return <Loaded query={devices}>{(list) => <Wizard list={list} />}</Loaded>;
  return (
    <>
      <Section
        title="Phones"
        description="The Android phones that tasks can use."
        action={
          <>
            <CheckAgain busy={devices.isFetching} check={devices.refetch} />
            <Button variant="primary" icon={Plus} autoFocus={afterWizard} onClick={openWizard}>
              Connect a phone
            </Button>
          </>
        }
      >
        <Loaded query={devices} label="Looking for phones…">
          {(list) => <DeviceCard list={list} />}
        </Loaded>
      </Section>
      {devices.data?.adbFound && (
        <>
          <WifiForm />
          <Emulators />
        </>
      )}
    </>
  );
}

function DeviceCard({ list }: { list: DeviceList }) {
  return (
    <div className="card">
      {list.devices.length === 0 && (
        <Empty icon={list.adbFound ? Smartphone : Unplug} title={list.adbFound ? "No phone yet" : "adb is missing"}>
          <p className="selectable">
            <Sentence text={list.problem} />
          </p>
        </Empty>
      )}
      {list.devices.map((device) => (
        <DeviceItem key={device.serial} device={device} />
      ))}
      {list.absentDefault && (
        <Item
          title={list.absentDefault}
          detail="The default phone. While it is away, tasks get no phone unless you name another."
        >
          <UnsetDefault />
        </Item>
      )}
      {list.absentWithPin?.map((serial) => (
        <Item key={serial} title={serial} detail="Not connected. Its PIN is still kept.">
          <ForgetPin serial={serial} />
        </Item>
      ))}
    </div>
  );
}
