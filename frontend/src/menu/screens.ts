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

export const screenNames: Record<MenuScreen, { label: string; icon: LucideIcon }> = {
  providers: { label: "Providers", icon: Plug },
  devices: { label: "Devices", icon: Smartphone },
  assistant: { label: "Assistant", icon: Sparkles },
  schedules: { label: "Schedules", icon: CalendarClock },
  watches: { label: "Watches", icon: GitPullRequest },
  spend: { label: "Spend", icon: Wallet },
  people: { label: "People", icon: Users },
  extensions: { label: "Extensions", icon: Puzzle },
  mcp: { label: "MCP servers", icon: Server },
  notices: { label: "Notices", icon: Bell },
  settings: { label: "Settings", icon: Settings },
};
