import type { LucideIcon } from "lucide-react";

import { Sentence } from "../ui/Sentence";

/** The first line, which is for the model. */
const caution = /^\[From Sidepocket\].*\n/;
/** Nothing inside the tags can close them. */
const fenced = /\n<(?:github|output)>\n(.*?)\n<\/(?:github|output)>/s;

/** What a watch or a check tells the agent, set apart from what the person wrote, with the outside text in boxes. */
export function News({ label, icon: Icon, text }: { label: string; icon: LucideIcon; text: string }) {
  return (
    <article className="card news" aria-label={label}>
      <header className="row detail">
        <Icon />
        {label}
      </header>
      <div className="stack selectable" role="group" aria-label="News" tabIndex={0}>
        {text
          .replace(caution, "")
          .split(fenced)
          .map((part, index) =>
            index % 2 ? (
              <pre key={index}>{part}</pre>
            ) : (
              <p key={index} dir="auto">
                <Sentence text={part.trim().replace(/\n+/g, "\n")} />
              </p>
            ),
          )}
      </div>
    </article>
  );
}
