import {
  Bell,
  CalendarClock,
  GitPullRequest,
  type LucideIcon,
  Plug,
  Puzzle,
  Server,
  Settings,
  Smartphone,
  Sparkles,
  Users,
  Wallet,
} from "lucide-react";
import type { ComponentType } from "react";

import { deferred } from "../app/deferred";
import type { MenuSection } from "../navigation/navigation";

export interface Screen<Id extends string = MenuScreen> {
  id: Id;
  label: string;
  icon: LucideIcon;
  /** Shows in the palette, and is searched there. */
  note: string;
  Component: ComponentType & { load: () => Promise<void> };
  /** The key that opens it, with Ctrl or Cmd. */
  shortcut?: string;
  /** The kinds of failure that offer a button to this screen, and the section that it scrolls to. */
  mends?: { kinds: string[]; section?: MenuSection };
}

const table = [
  {
    id: "providers",
    label: "Providers",
    icon: Plug,
    note: "Models, API keys, Ollama",
    Component: deferred(async () => (await import("../providers/ProvidersScreen")).ProvidersScreen),
    mends: { kinds: ["no-model", "sign-in", "keychain", "unreachable", "quota"] },
  },
  {
    id: "devices",
    label: "Devices",
    icon: Smartphone,
    note: "Phones, emulators",
    Component: deferred(async () => (await import("../devices/DevicesScreen")).DevicesScreen),
    mends: { kinds: ["device"] },
  },
  {
    id: "assistant",
    label: "Assistant",
    icon: Sparkles,
    note: "Profile, workspace, memory, lessons, routines",
    Component: deferred(async () => (await import("../assistant/AssistantScreen")).AssistantScreen),
  },
  {
    id: "schedules",
    label: "Schedules",
    icon: CalendarClock,
    note: "Timed messages, heartbeat",
    Component: deferred(async () => (await import("../schedules/SchedulesScreen")).SchedulesScreen),
  },
  {
    id: "watches",
    label: "Watches",
    icon: GitPullRequest,
    note: "GitHub pull requests and repositories",
    Component: deferred(async () => (await import("../watches/WatchesScreen")).WatchesScreen),
  },
  {
    id: "spend",
    label: "Spend",
    icon: Wallet,
    note: "Costs, limits",
    Component: deferred(async () => (await import("../spend/SpendScreen")).SpendScreen),
    mends: { kinds: ["limit"], section: "limits" },
  },
  {
    id: "people",
    label: "People and Telegram",
    icon: Users,
    note: "Your bot, guests, invitations",
    Component: deferred(async () => (await import("../people/PeopleScreen")).PeopleScreen),
  },
  {
    id: "extensions",
    label: "Extensions",
    icon: Puzzle,
    note: "Features to turn on, gallery",
    Component: deferred(async () => (await import("../extensions/ExtensionsScreen")).ExtensionsScreen),
  },
  {
    id: "mcp",
    label: "MCP servers",
    icon: Server,
    note: "Tools from other programs",
    Component: deferred(async () => (await import("../mcp/McpScreen")).McpScreen),
  },
  {
    id: "notices",
    label: "Notices",
    icon: Bell,
    note: "Finished runs, problems",
    Component: deferred(async () => (await import("../notices/NoticesScreen")).NoticesScreen),
  },
  {
    id: "settings",
    label: "Settings",
    icon: Settings,
    note: "Theme, permissions, Doctor",
    Component: deferred(async () => (await import("../settings/SettingsScreen")).SettingsScreen),
    shortcut: ",",
    mends: { kinds: ["storage"] },
  },
] as const satisfies Screen<string>[];

export type MenuScreen = (typeof table)[number]["id"];

/** The Menu's screens, in order. The palette, the shortcuts, the remedies and the native menu bar are made from it. */
export const screens: readonly Screen[] = table;

export function findScreen(id: string | null): Screen | undefined {
  return screens.find((screen) => screen.id === id);
}
