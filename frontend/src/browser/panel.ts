import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { create } from "zustand";

import { type browser, Browsers, type Session } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh } from "../api/queries";
import { isTask } from "../session/state";

/** The window's width from which the panel opens by itself when the browser starts. */
const wideEnough = 1100;

/** By session, whether the person chose to have the panel open. */
const useChoices = create<Record<number, boolean>>(() => ({}));

export function showBrowser(session: number, open: boolean) {
  useChoices.setState({ [session]: open });
}

/** A session's browser, or undefined where it can have none; and whether its panel is wanted. */
export function useBrowser(session: Session): { state: browser.State | undefined; wanted: boolean } {
  const { id } = session;
  const reading = fresh(["browser", id], () => Browsers.State(id));
  useBackendEvent("browser", (event) => {
    if (event.session === id) void refresh(reading.queryKey);
  });
  useBackendEvent("extensions", () => void refresh(reading.queryKey));
  const { data } = useQuery({ ...reading, enabled: !isTask(session) });
  const [wide] = useState(() => innerWidth >= wideEnough);
  const choice = useChoices((choices) => choices[id]);
  if (!data?.enabled) return { state: undefined, wanted: false };
  return { state: data, wanted: choice ?? (wide && (data.running || data.address !== "")) };
}
