import { memo, type ReactNode } from "react";

interface RunProps<T> {
  items: T[];
  draw: (items: T[]) => ReactNode;
}

function Run<T>({ items, draw }: RunProps<T>) {
  return draw(items);
}

const SteadyRun = memo(
  Run,
  ({ items: before }, { items }) => before.length === items.length && before.every((item, at) => item === items[at]),
) as typeof Run;

/**
 * Draws a long sequence in runs, so that more of it costs only its last run. draw must not change, and ends says
 * whether a run is complete.
 */
export function inRuns<T>(items: T[], draw: RunProps<T>["draw"], ends = (run: T[]) => run.length >= 50): ReactNode {
  const runs: T[][] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && !ends(last)) last.push(item);
    else runs.push([item]);
  }
  return runs.map((run, index) => <SteadyRun key={index} items={run} draw={draw} />);
}
