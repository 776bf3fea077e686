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

import type { MenuScreen } from "../navigation/navigation";

/** The note shows in the palette, and is searched there. */
export const screenNames: Record<MenuScreen, { label: string; icon: LucideIcon; note: string }> = {
  providers: { label: "Providers", icon: Plug, note: "Models, API keys, Ollama" },
  devices: { label: "Devices", icon: Smartphone, note: "Phones, emulators" },
  assistant: { label: "Assistant", icon: Sparkles, note: "Profile, workspace, memory, lessons, routines" },
  schedules: { label: "Schedules", icon: CalendarClock, note: "Timed messages, heartbeat" },
  watches: { label: "Watches", icon: GitPullRequest, note: "GitHub pull requests and repositories" },
  spend: { label: "Spend", icon: Wallet, note: "Costs, limits" },
  people: { label: "People", icon: Users, note: "Telegram, guests" },
  extensions: { label: "Extensions", icon: Puzzle, note: "Drop-ins, gallery" },
  mcp: { label: "MCP servers", icon: Server, note: "Tools from other programs" },
  notices: { label: "Notices", icon: Bell, note: "Finished runs, problems" },
  settings: { label: "Settings", icon: Settings, note: "Theme, permissions, Doctor" },
};
