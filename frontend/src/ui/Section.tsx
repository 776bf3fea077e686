import { type ReactNode, useId } from "react";

import { Sentence } from "./Sentence";

interface SectionProps {
  title: string;
  description?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, action, children }: SectionProps) {
  const heading = useId();
  return (
    <section className="section" aria-labelledby={heading}>
      <header className="row">
        <div className="grow">
          <h3 id={heading}>{title}</h3>
          {description && <p className="detail">{description}</p>}
        </div>
        {action}
      </header>
      {children}
    </section>
  );
}

/** One line of a card: a name with a detail under it, and its controls as children. */
export function Item({ title, detail, children }: { title: ReactNode; detail?: string; children?: ReactNode }) {
  return (
    <div className="row">
      <div className="grow">
        <div className="row item-title">{title}</div>
        {detail && (
          <p className="detail selectable">
            <Sentence text={detail} />
          </p>
        )}
      </div>
      {children}
    </div>
  );
}
