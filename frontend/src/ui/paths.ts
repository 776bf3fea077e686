import { useQuery } from "@tanstack/react-query";

import { queries } from "../api/queries";

export function baseName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/** Returns a function that writes the home folder in a path as ~. */
export function useShortPath(): (path: string) => string {
  const home = useQuery(queries.about).data?.home;
  return (path) => {
    const rest = home && path.startsWith(home) ? path.slice(home.length) : null;
    return rest !== null && /^([\\/]|$)/.test(rest) ? `~${rest}` : path;
  };
}
