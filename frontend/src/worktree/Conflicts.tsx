import type { worktree } from "../api";
import { Callout } from "../ui/Callout";
import { Exact } from "../ui/Exact";
import { plural } from "../ui/format";

const mostShown = 50;

export function Conflicts({ conflicts, resolving }: { conflicts: worktree.Conflict[]; resolving: boolean }) {
  const files = plural(conflicts.length, "file");
  return (
    <>
      <Callout
        level="warning"
        message={
          resolving
            ? `The worktree still has conflicts in ${files}.`
            : `Your folder and this session conflict in ${files}.`
        }
      />
      <div className="worktree-scroll stack" role="group" aria-label="Conflicts" tabIndex={0}>
        {conflicts.slice(0, mostShown).map(({ path, hunks }) => (
          <section key={path} className="conflict selectable">
            <h3>
              <Exact text={path} />
            </h3>
            {hunks.length === 0 && (
              <p className="detail">
                Both sides changed it, or one removed it. There are no lines to show.
                {resolving && " Leave it in the worktree as you want it, and run git add on it there."}
              </p>
            )}
            {hunks.map(({ yours, theirs }, index) => (
              <div key={index} className="conflict-sides">
                <Side name="Yours" text={yours} />
                <Side name="This session’s" text={theirs} />
              </div>
            ))}
          </section>
        ))}
        <More count={conflicts.length} />
      </div>
    </>
  );
}

function Side({ name, text }: { name: string; text: string }) {
  return (
    <div>
      <span className="detail">{name}</span>
      <pre>{text ? <Exact text={text} /> : "(removed)"}</pre>
    </div>
  );
}

export function Names({ title, names }: { title: string; names: string[] }) {
  return (
    <section className="worktree-names">
      <h3>{title}</h3>
      <div className="worktree-scroll selectable" role="group" aria-label={title} tabIndex={0}>
        {names.slice(0, mostShown).map((name) => (
          <code key={name}>
            <Exact text={name} />
          </code>
        ))}
        <More count={names.length} />
      </div>
    </section>
  );
}

function More({ count }: { count: number }) {
  return count > mostShown && <p className="detail">And {count - mostShown} more.</p>;
}
