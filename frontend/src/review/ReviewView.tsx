import { useQuery } from "@tanstack/react-query";
import { Columns2, FileDiff, GitCommitHorizontal, Rows2 } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";

import { Review, type review, type Session, type Turn } from "../api";
import { cache } from "../api/cache";
import { fresh, queries } from "../api/queries";
import { DiffStat } from "../diff/Diff";
import paneStyles from "../pane/view.css?inline";
import { useSetting } from "../settings/setting";
import { Button, IconButton } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { capitalise, plural } from "../ui/format";
import { Segments } from "../ui/Segments";
import { Empty, Loaded } from "../ui/States";
import { useWindowFocused } from "../ui/useWindowFocused";
import { SendBar } from "./Comments";
import { CommitForm } from "./CommitForm";
import { Diffs } from "./Diffs";
import { useStoredDraft } from "./draft";
import styles from "./review.css?inline";
import { prepare } from "./rows";
import { changeReview, type Scope, useReview } from "./state";
import { TurnBar } from "./TurnBar";
import { useUndo } from "./Undo";

/** The width from which two versions fit side by side, at the usual size of text. */
const roomForTwo = 760;

const nothing: Record<Scope, [title: string, text: string]> = {
  turn: ["No changes yet", "What the agent or a subagent changes in the folder is listed here, and you can undo it."],
  session: ["No changes", "This session has left the folder as it found it."],
  branch: ["No changes", "This branch has nothing of its own yet."],
  uncommitted: ["Nothing to commit", "The folder is as it was in the last commit."],
};

export function ReviewView({ session, onSent }: { session: Session; onSent: () => void }) {
  const { id } = session;
  const state = useReview(id);
  const turns = useQuery(queries.changes(id));
  const draft = useStoredDraft(id);
  const inRepository = useQuery(fresh(["changes", id, "review"], () => Review.InRepository(id))).data;
  const scopes: Scope[] = inRepository === false ? ["turn", "session"] : ["turn", "session", "branch", "uncommitted"];
  const scope = scopes.includes(state.scope) ? state.scope : "turn";
  const turn = scope === "turn" ? (turns.data?.find((each) => each.id === state.turn) ?? turns.data?.[0]) : undefined;

  // Git, and the person's editor, change things and say nothing.
  const focused = useWindowFocused();
  useEffect(() => {
    if (focused) void cache.invalidateQueries({ queryKey: ["changes", id, "review"] }, { cancelRefetch: false });
  }, [id, focused, session.state]);

  return (
    <>
      <style href="pane" precedence="pane">
        {paneStyles}
      </style>
      <style href="review" precedence="pane">
        {styles}
      </style>
      <Loaded query={draft}>
        {() => (
          <Loaded query={turns}>
            {(all) => (
              <Scoped
                session={id}
                scopes={inRepository ? scopes : scopes.slice(0, 2)}
                scope={scope}
                turns={all}
                turn={turn}
              />
            )}
          </Loaded>
        )}
      </Loaded>
      {!state.committing && <SendBar session={id} onSent={onSent} />}
    </>
  );
}

interface ScopedProps {
  session: number;
  scopes: Scope[];
  scope: Scope;
  turns: Turn[];
  turn: Turn | undefined;
}

function Scoped({ session, scopes, scope, turns, turn }: ScopedProps) {
  const state = useReview(session);
  const committing = scope === "uncommitted" ? state.committing : undefined;
  const shown = `${scope} ${turn?.id ?? 0}`;
  const compared = useQuery({
    queryKey: ["changes", session, "review", shown, state.asked],
    async queryFn() {
      const comparison = await Review.Compare({ session, scope, turn: turn?.id ?? 0, asked: state.asked });
      await prepare(comparison.files);
      return comparison;
    },
    placeholderData: (before, query) => (query?.queryKey[3] === shown ? before : undefined),
    // An old comparison is large, and wrong by the time that it is shown again.
    gcTime: 0,
  });
  const offered = committing?.offered;
  const files = useMemo(() => {
    const later = (file: review.File) =>
      Number(offered !== undefined && (file.key === true || !offered.has(file.path)));
    return (compared.data?.files ?? []).toSorted((a, b) => later(a) - later(b));
  }, [compared.data, offered]);
  const undo = useUndo(session, turn?.id ?? 0);
  const [header, wide] = useRoom();

  const beginCommit = () => {
    undo.forget();
    const own = turns.flatMap((each) => each.files.filter((file) => !file.undone && !file.doubtful));
    const offered = new Set((scope === "turn" || scope === "session" ? own : files).map((file) => file.path));
    changeReview(session, () => ({ scope: "uncommitted", committing: { from: scope, offered, ticks: new Map() } }));
  };
  const sum = (count: (file: review.File) => number) => files.reduce((total, file) => total + count(file), 0);
  const [added, removed] = [sum((file) => file.added), sum((file) => file.removed)];

  return (
    <>
      <header ref={header} className="pane-header row">
        <h2>{committing ? "Commit" : "Changes"}</h2>
        {files.length > 0 && <span className="detail truncate">{plural(files.length, "file")}</span>}
        {added + removed > 0 && <DiffStat added={added} removed={removed} />}
        <span className="grow" />
        {wide && (
          <IconButton
            icon={state.unified ? Columns2 : Rows2}
            label={state.unified ? "Show side by side" : "Show in one column"}
            onClick={() => changeReview(session, ({ unified }) => ({ unified: !unified }))}
          />
        )}
        {scopes.includes("uncommitted") && !committing && (
          // The files that are shown decide which come ticked.
          <Button icon={GitCommitHorizontal} disabled={!compared.data} onClick={beginCommit}>
            Commit…
          </Button>
        )}
      </header>
      <div className="review-tools">
        {!committing && (
          <Segments
            label="Which changes"
            value={scope}
            options={scopes.map((value) => ({ value, label: capitalise(value) }))}
            onChange={(value) => changeReview(session, () => ({ scope: value as Scope, committing: undefined }))}
          />
        )}
        {turn && <TurnBar session={session} turns={turns} turn={turn} undo={undo} />}
        {compared.data && scope !== "turn" && (
          <p className="review-about detail">{committing ? aboutCommit(compared.data) : about(scope, compared.data)}</p>
        )}
        {Boolean(compared.data?.more) && (
          <Callout
            level="warning"
            message={`${plural(compared.data?.more ?? 0, "more file is", "more files are")} not listed.`}
          />
        )}
      </div>
      <Loaded query={compared}>
        {({ branch }) => (
          <>
            <Diffs
              key={shown}
              session={session}
              files={files}
              split={wide && !state.unified}
              onUndo={
                turn && ((file) => undo.start(file.from ? [file.from, file.path] : [file.path], Boolean(file.undone)))
              }
            >
              <Empty icon={FileDiff} title={nothing[scope][0]}>
                <p>{nothing[scope][1]}</p>
              </Empty>
            </Diffs>
            {committing && <CommitForm session={session} committing={committing} files={files} branch={branch} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function about(scope: Scope, { branch, base }: review.Comparison): string {
  if (scope === "session") return "All turns together";
  return base ? `${branch || "HEAD"}, since it left ${base}` : `Since the last commit${branch && ` on ${branch}`}`;
}

function aboutCommit({ branch }: review.Comparison): string {
  return `The ticked files are saved ${branch ? `to the branch “${branch}”` : "in a commit on no branch"}, as they are shown here.`;
}

/** Whether the element that gets the ref has room for two columns. */
function useRoom() {
  const box = useRef<HTMLElement>(null);
  const [wide, setWide] = useState(false);
  const least = (roomForTwo * (useSetting("textSize") ?? 100)) / 100;
  useLayoutEffect(() => {
    const measure = () => setWide((box.current?.offsetWidth ?? 0) >= least);
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    measure();
    return () => observer.disconnect();
  }, [least]);
  return [box, wide] as const;
}
