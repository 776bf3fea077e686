import "./menu.css";

import * as Tabs from "@radix-ui/react-tabs";
import { X } from "lucide-react";

import { closeOverlay, goTo } from "../navigation/navigation";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { leaveDialogs } from "../ui/leaving";
import { type Screen, screens } from "./screens";

export function MenuDialog({ screen: { id, label, Component } }: { screen: Screen }) {
  return (
    <Dialog title={label} className="menu-dialog" onClose={closeOverlay}>
      <Tabs.Root orientation="vertical" value={id} onValueChange={(screen) => goTo({ screen, session: 0 })}>
        <Tabs.List aria-label="Screens">
          {screens.map((screen) => (
            <Tabs.Trigger key={screen.id} className="sidebar-line" value={screen.id}>
              <screen.icon />
              {screen.label}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <header className="bar">
          <h2 className="grow">{label}</h2>
          <IconButton icon={X} label="Close" onClick={() => leaveDialogs(closeOverlay)} />
        </header>
        <Tabs.Content key={id} value={id}>
          <Component />
        </Tabs.Content>
      </Tabs.Root>
    </Dialog>
  );
}
