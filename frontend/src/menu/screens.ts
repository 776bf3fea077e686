import { Bell, type LucideIcon, Plug, Settings, Smartphone } from "lucide-react";

import type { MenuScreen } from "../navigation/navigation";

export const screenNames: Record<MenuScreen, { label: string; icon: LucideIcon }> = {
  providers: { label: "Providers", icon: Plug },
  devices: { label: "Devices", icon: Smartphone },
  notices: { label: "Notices", icon: Bell },
  settings: { label: "Settings", icon: Settings },
};
