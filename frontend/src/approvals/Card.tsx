import type { LucideIcon } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";

import type { agent, Approval } from "../api";
import { focusComposer } from "../composer/focus";
import { openSession } from "../navigation/navigation";
import { Picture } from "../ui/Picture";
import { Sentence } from "../ui/Sentence";

/** An approval, as it stands in one session's dock. */
export interface Asked {
  approval: Approval;
  fromChild: boolean;
  /** How many more wait after it. */
  behind: number;
}

interface CardProps {
  asked: Asked;
  icon: LucideIcon;
  title: string;
  reason?: string;
  badge?: ReactNode;
  children: ReactNode;
}

// Otherwise backing out of a field would stop the run.
function leaveOnEscape(event: KeyboardEvent) {
  if (event.key !== "Escape" || event.defaultPrevented) return;
  event.preventDefault();
  focusComposer();
}

export function Card({
  asked: { approval, fromChild, behind },
  icon: Icon,
  title,
  reason,
  badge,
  children,
}: CardProps) {
  return (
    <section className="approval" aria-label="Approval" onKeyDown={leaveOnEscape}>
      <header>
        <Icon data-tone="warning" />
        <p className="grow" role="alert">
          <strong>{title}</strong>{" "}
          {reason && (
            <span className="muted selectable">
              <Sentence text={reason} />
            </span>
          )}
        </p>
        {badge}
        {behind > 0 && <span className="badge">{behind} more</span>}
      </header>
      {fromChild && (
        <button type="button" className="approval-child detail truncate" onClick={() => openSession(approval.session)}>
          From “{approval.title}”
        </button>
      )}
      {children}
    </section>
  );
}

/** A question's words, as plain text: a model that reads screens wrote them. */
export function Words({ question, children }: { question: agent.Question; children?: ReactNode }) {
  const label = `${question.from ?? "The agent"}’s words`;
  return (
    <div className="approval-subject approval-words" role="group" aria-label={label} tabIndex={0}>
      <div className="stack grow">
        <blockquote className="selectable">{question.text}</blockquote>
        {children}
      </div>
      {question.picture && <Picture source={`data:image/jpeg;base64,${question.picture}`} label="The phone’s screen" />}
    </div>
  );
}
