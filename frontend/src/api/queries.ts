import { queryOptions } from "@tanstack/react-query";

import { Approvals, Changes, Notices, Phones, Providers, Sessions, type Settings, Window } from ".";

/** A reading that stays good until an event replaces it: see followBackend. */
export function followed<T>(queryKey: unknown[], read: () => Promise<T>) {
  return queryOptions({ queryKey, queryFn: () => read(), staleTime: Infinity });
}

/** A reading that can change with no event, and so is made again each time it is shown. */
export function fresh<T>(queryKey: unknown[], read: () => Promise<T>) {
  return queryOptions({ queryKey, queryFn: () => read(), staleTime: 0 });
}

/** Go encodes a nil slice as null. */
export async function list<T>(call: Promise<T[] | null>): Promise<T[]> {
  return (await call) ?? [];
}

/** What several features read from the backend. A feature with readings of its own keeps them in its folder. */
export const queries = {
  about: followed(["about"], () => Window.About()),
  settings: followed(["settings"], (): Promise<Record<string, unknown>> => Window.Settings()),
  doctor: fresh(["doctor"], () => list(Window.Doctor())),

  sessions: followed(["sessions"], () => list(Sessions.List())),
  search: (query: string) => fresh(["search", query], () => list(Sessions.Search(query))),
  files: (folder: string, query: string) => fresh(["files", folder, query], () => list(Sessions.Files(folder, query))),
  commands: (id: number, settings: Settings) =>
    fresh(["commands", id, settings], () => list(Sessions.Commands(id, settings))),

  approvals: followed(["approvals"], () => list(Approvals.List())),
  grants: fresh(["grants"], () => list(Approvals.Grants())),
  notices: followed(["notices"], () => list(Notices.List())),
  devices: fresh(["devices"], () => Phones.Devices()),
  phoneUses: followed(["phoneUses"], () => list(Phones.Uses())),

  changes: (session: number) => followed(["changes", session], () => list(Changes.List(session))),
  kept: (session: number) => fresh(["kept", session], () => Changes.Kept(session)),

  providers: fresh(["providers", "list"], () => list(Providers.List())),
  models: fresh(["providers", "models"], () => list(Providers.Models())),
  defaultChoice: fresh(["providers", "default"], () => Providers.Default()),
  subagentModels: fresh(["providers", "subagents"], () => list(Providers.SubagentModels())),
  piKeys: fresh(["providers", "pi"], () => list(Providers.PiKeys())),
  suggestions: followed(["suggestions"], () => list(Providers.Suggestions())),
};
