import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { create } from "zustand";

import type { Session } from "../api";
import { queries } from "../api/queries";
import { useNavigation } from "../navigation/navigation";
import { isTask } from "../session/state";

/** The window's width from which a task opens with its phone beside it. */
const wideEnough = 1100;

/** By session, the phone that the person chose to have beside it; "" is none. */
const useChoices = create<Record<number, string>>(() => ({}));

/** Shows a phone beside the session that is in view. */
export function openPhonePanel(serial: string) {
  useChoices.setState({ [useNavigation.getState().session]: serial });
}

export function closePhonePanel() {
  openPhonePanel("");
}

/** A phone's name, or its serial while that is not known. Asking for it starts adb. */
export function usePhoneName(serial: string, ask: boolean): string {
  const { data } = useQuery({ ...queries.devices, enabled: ask });
  return data?.devices.find((device) => device.serial === serial)?.name ?? serial;
}

/** The serial of a task's phone, or "". */
export function phoneOf(session: Session): string {
  return isTask(session) && session.settings.phone !== "none" ? session.settings.phone : "";
}

/** The serial of a task's phone, or of the one that a folder session has used, or "". */
export function useSessionPhone(session: Session): string {
  const sessions = useQuery(queries.sessions).data ?? [];
  const used = session.settings.kind === "folder" && sessions.find((one) => one.parent === session.id && isTask(one));
  return phoneOf(used || session);
}

/** The serial of the phone to show beside a session, or "". */
export function usePanelPhone(session: Session): string {
  const [wide] = useState(() => innerWidth >= wideEnough);
  const own = useSessionPhone(session);
  return useChoices((choices) => choices[session.id]) ?? (wide ? own : "");
}
