import { useEffect } from "react";
import { create } from "zustand";

import { type Device, type DeviceList, Phones } from "../api";
import { cache, refresh } from "../api/cache";
import { listen } from "../api/events";
import { fresh, queries } from "../api/queries";
import { openOverlay, useNavigation } from "../navigation/navigation";

export const toolsOffer = fresh(["toolsOffer"], () => Phones.ToolsOffer());

export const useWizardOpen = create<boolean>(() => false);

/** Opens Menu → Devices at Connect a phone. */
export function openWizard() {
  openOverlay("devices");
  useWizardOpen.setState(true);
}

export function closeWizard() {
  useWizardOpen.setState(false);
}

useNavigation.subscribe(({ overlay }) => {
  if (overlay !== "devices") closeWizard();
});

export function isReady(device: Device): boolean {
  return device.state === "device";
}

const lookEvery = 1500;

/** Looks again while no event may come: for an adb installed in a terminal, or a phone that has begun to ask "Allow?". */
export function useLookAgain(list: DeviceList | undefined) {
  const unsettled = list !== undefined && (!list.adbFound || !list.devices.every(isReady));
  useEffect(() => {
    if (!unsettled) return;
    const look = () => Phones.Devices().then((now) => cache.setQueryData(queries.devices.queryKey, now));
    const timer = setInterval(() => void look(), lookEvery);
    return () => clearInterval(timer);
  }, [unsettled]);
}

/** The step that the phones' state calls for, and the phone that it is about. before is the list when the wizard opened. */
export function progressOf(list: DeviceList, before: Device[]): { step: number; device?: Device } {
  if (!list.adbFound) return { step: 0 };
  // Neither a phone that was working nor a stale Wi-Fi entry is the one that the person came to connect.
  const settled = before.filter((old) => isReady(old) || old.state === "offline");
  const added = list.devices.filter(
    (now) => !settled.some((old) => old.serial === now.serial && old.state === now.state),
  );
  const device = added.find(isReady) ?? added[0];
  return device ? { step: isReady(device) ? 3 : 2, device } : { step: 1 };
}

/** The download in progress, and why the last one failed. It goes on when its screen is closed. */
export const useDownload = create<{ progress: { completed: number; total: number } | null; error: unknown }>(() => ({
  progress: null,
  error: null,
}));

export async function downloadTools() {
  useDownload.setState({ progress: { completed: 0, total: 0 }, error: null });
  const stopListening = listen("toolsDownload", (progress) => useDownload.setState({ progress }));
  try {
    await Phones.DownloadTools();
    await refresh(queries.devices.queryKey);
  } catch (error) {
    useDownload.setState({ error });
  } finally {
    stopListening();
    useDownload.setState({ progress: null });
  }
}
