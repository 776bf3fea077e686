import { CircleAlert, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

import { failureOf } from "../api/failure";
import { Sentence } from "./Sentence";

const icons = { info: Info, warning: TriangleAlert, error: CircleAlert };

export type Level = keyof typeof icons;

export function levelOf(name: string): Level {
  return name === "warning" || name === "error" ? name : "info";
}

export function LevelIcon({ level }: { level: Level }) {
  const Icon = icons[level];
  return <Icon data-tone={level} role="img" aria-label={level} />;
}

/** A message that stands out, with the buttons that act on it as children. */
export function Callout({ level, message, children }: { level: Level; message: string; children?: ReactNode }) {
  return (
    <div className="callout" data-tone={level} role={level === "error" ? "alert" : "status"}>
      <LevelIcon level={level} />
      <div className="callout-body">
        <p className="selectable">
          <Sentence text={message} />
        </p>
        {children && <div className="row">{children}</div>}
      </div>
    </div>
  );
}

/** The cause and remedy of a rejected call, or nothing while there is no error. */
export function Problem({ error, children }: { error: unknown; children?: ReactNode }) {
  if (!error) return null;
  return (
    <Callout level="error" message={failureOf(error).message}>
      {children}
    </Callout>
  );
}
