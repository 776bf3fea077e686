import "./menu.css";

import * as Tabs from "@radix-ui/react-tabs";
import { X } from "lucide-react";

import { AssistantScreen } from "../assistant/AssistantScreen";
import { DevicesScreen } from "../devices/DevicesScreen";
import { ExtensionsScreen } from "../extensions/ExtensionsScreen";
import { McpScreen } from "../mcp/McpScreen";
import { closeOverlay, isMenuScreen, type MenuScreen, menuScreens, openOverlay } from "../navigation/navigation";
import { NoticesScreen } from "../notices/NoticesScreen";
import { PeopleScreen } from "../people/PeopleScreen";
import { ProvidersScreen } from "../providers/ProvidersScreen";
import { SchedulesScreen } from "../schedules/SchedulesScreen";
import { SettingsScreen } from "../settings/SettingsScreen";
import { SpendScreen } from "../spend/SpendScreen";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { WatchesScreen } from "../watches/WatchesScreen";
import { screenNames } from "./screens";

const screens = {
  providers: ProvidersScreen,
  devices: DevicesScreen,
  assistant: AssistantScreen,
  schedules: SchedulesScreen,
  watches: WatchesScreen,
  spend: SpendScreen,
  people: PeopleScreen,
  extensions: ExtensionsScreen,
  mcp: McpScreen,
  notices: NoticesScreen,
  settings: SettingsScreen,
};

export function MenuDialog({ screen }: { screen: MenuScreen }) {
  const Screen = screens[screen];
  const { label } = screenNames[screen];
  const onChoose = (name: string) => {
    if (isMenuScreen(name)) openOverlay(name);
  };
  return (
    <Dialog title={label} className="menu-dialog" onClose={closeOverlay}>
      <Tabs.Root orientation="vertical" value={screen} onValueChange={onChoose}>
        <Tabs.List aria-label="Menu">
          {menuScreens.map((name) => (
            <Tab key={name} screen={name} />
          ))}
        </Tabs.List>
        <header className="bar">
          <h2 className="grow">{label}</h2>
          <IconButton icon={X} label="Close" onClick={closeOverlay} />
        </header>
        <Tabs.Content key={screen} value={screen}>
          <Screen />
        </Tabs.Content>
      </Tabs.Root>
    </Dialog>
  );
}

function Tab({ screen }: { screen: MenuScreen }) {
  const { label, icon: Icon } = screenNames[screen];
  return (
    <Tabs.Trigger className="sidebar-line" value={screen}>
      <Icon />
      {label}
    </Tabs.Trigger>
  );
}
