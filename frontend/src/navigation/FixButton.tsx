import { Button } from "../ui/Button";
import { type MenuScreen, openOverlay } from "./navigation";

const providers = { screen: "providers", label: "Open Providers" } as const;

const fixes: Record<string, { screen: MenuScreen; label: string }> = {
  "no-model": providers,
  "sign-in": providers,
  keychain: providers,
  unreachable: providers,
  quota: providers,
  device: { screen: "devices", label: "Open Devices" },
  storage: { screen: "settings", label: "Open Settings" },
};

/** Opens the screen that mends a kind of failure, where there is one. */
export function FixButton({ kind }: { kind: string }) {
  const fix = fixes[kind];
  return fix && <Button onClick={() => openOverlay(fix.screen)}>{fix.label}</Button>;
}
