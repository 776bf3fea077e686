import "./watches.css";

import { GitPullRequest } from "lucide-react";

/** The first line, which cautions the model. */
const caution = /^\[From Sidepocket\].*\n/;
/** Nothing inside the tags can close them. */
const fenced = /\n<github>\n(.*?)\n<\/github>/s;

/** News from GitHub, set apart from what the person wrote, with the outside text in boxes. */
export function WatchMessage({ text }: { text: string }) {
  return (
    <article className="card watch-message" aria-label="From a GitHub watch">
      <header className="row detail">
        <GitPullRequest />
        From a GitHub watch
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
                {part.trim().replace(/\n+/g, "\n")}
              </p>
            ),
          )}
      </div>
    </article>
  );
}
