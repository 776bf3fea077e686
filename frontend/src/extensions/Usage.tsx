import { Fragment } from "react";

import type { usage } from "../api";
import { Callout } from "../ui/Callout";

/** What a drop-in's code shows before any of it runs. */
export function Usage({ report: { declares, missing, problem } }: { report: usage.Report }) {
  return (
    <>
      {declares.length > 0 && (
        <dl className="module-usage detail selectable">
          {declares.map(({ kind, names }) => (
            <Fragment key={kind}>
              <dt>{kind}</dt>
              <dd>{names.join(", ")}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      <Missing members={missing} />
      {problem && <Callout level="error" message={`Its code could not be read: ${problem}`} />}
    </>
  );
}

export function Missing({ members }: { members: string[] }) {
  if (members.length === 0) return null;
  const message = `It uses what Sidepocket does not have: ${members.join(", ")}. What depends on that does not work.`;
  return <Callout level="warning" message={message} />;
}
