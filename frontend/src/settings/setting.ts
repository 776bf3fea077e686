import { useQuery } from "@tanstack/react-query";

import { Window } from "../api";
import { queries } from "../api/queries";

interface Settings {
  theme: string;
  /** In percent. */
  textSize: number;
  paneWidth: number;
  screenshotsMB: number;
  localOnly: boolean;
  sandbox: boolean;
  "agent.maxSteps": number;
}

/** The backend checks each setting's type when it stores one. */
export function useSetting<Key extends keyof Settings>(key: Key): Settings[Key] | undefined {
  return useQuery(queries.settings).data?.[key] as Settings[Key] | undefined;
}

export function saveSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
  return Window.SetSetting(key, JSON.stringify(value));
}
