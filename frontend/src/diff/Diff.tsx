import "./diff.css";

import { useMemo, useState } from "react";

import { Button } from "../ui/Button";
import { Exact } from "../ui/Exact";
import { plural } from "../ui/format";
import { type DiffLine, parseDiff } from "./parse";

const linesAtOnce = 400;
const signs: Partial<Record<DiffLine["kind"], string>> = { added: "+", removed: "−" };

export function Diff({ diff }: { diff: string }) {
  const lines = useMemo(() => parseDiff(diff), [diff]);
  const [shown, setShown] = useState(linesAtOnce);
  return (
    <div className="diff" role="group" aria-label="Diff" tabIndex={0}>
      {lines.slice(0, shown).map((line, index) => (
        <div key={index} className="diff-line" data-kind={line.kind}>
          <span className="diff-number">{line.after ?? line.before}</span>
          <span>{signs[line.kind]}</span>
          <span className="selectable">
            <Exact text={line.text} />
          </span>
        </div>
      ))}
      {lines.length > shown && (
        <Button variant="quiet" onClick={() => setShown(shown * 4)}>
          Show more ({plural(lines.length - shown, "line")} left)
        </Button>
      )}
    </div>
  );
}

export function DiffStat({ added, removed }: { added: number; removed: number }) {
  return (
    <span className="diff-stat" role="img" aria-label={`${plural(added, "line")} added, ${removed} removed`}>
      {added > 0 && <span data-tone="good">+{added}</span>}
      {removed > 0 && <span data-tone="error">−{removed}</span>}
    </span>
  );
}
