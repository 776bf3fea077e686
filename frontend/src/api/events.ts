import { useEffect, useEffectEvent } from "react";

import type { Approval, Destination, DeviceList, Entry, Live, Notice, Queue, Session } from ".";
import { EventsOn } from "./wailsjs/runtime/runtime";

export interface PullProgress {
  name: string;
  status: string;
  completed: number;
  total: number;
}

/** The events that the page follows, each under its Go type's EventName. */
interface Events {
  approvals: { session: number; approvals: Approval[] };
  browser: { session: number };
  changes: { session: number };
  deleted: { session: number };
  devices: DeviceList;
  ended: unknown;
  entry: Entry;
  extensionEvent: { module: string; event: string; data: string };
  extensions: unknown;
  goal: { session: number };
  lessons: unknown;
  limits: { session: number };
  live: Live;
  mcp: unknown;
  navigate: Destination;
  notice: Notice;
  notices: unknown;
  people: unknown;
  phoneUse: { serial: string; session: number; paused: boolean };
  providers: unknown;
  pull: PullProgress;
  queue: Queue;
  routines: unknown;
  schedules: unknown;
  session: Session;
  setting: { key: string };
  toolsDownload: { completed: number; total: number };
  watches: unknown;
  workspace: unknown;
}

/** Calls handle for each event of a name, until the returned function is called. */
export function listen<Name extends keyof Events>(name: Name, handle: (event: Events[Name]) => void): () => void {
  return EventsOn(name, handle);
}

/** Listens for as long as the component is mounted. */
export function useBackendEvent<Name extends keyof Events>(name: Name, handle: (event: Events[Name]) => void) {
  const onEvent = useEffectEvent(handle);
  useEffect(() => listen(name, (event) => onEvent(event)), [name]);
}
