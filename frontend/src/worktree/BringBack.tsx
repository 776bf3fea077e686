import "./worktree.css";

import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { FileDiff, GitBranch, GitMerge } from "lucide-react";
import { useState } from "react";

import { type Session, Sessions, type worktree, Worktrees } from "../api";
import { refresh } from "../api/cache";
import { useBackendEvent } from "../api/events";
import { fresh } from "../api/queries";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Field } from "../ui/Form";
import { plural } from "../ui/format";
import { useShortPath } from "../ui/paths";
import { Segments } from "../ui/Segments";
import { Loading } from "../ui/States";
import { attempt } from "../ui/toast";
import { Conflicts, Names } from "./Conflicts";

const ways = [
  { value: "merge", label: "Merge", icon: GitMerge },
  { value: "apply", label: "Apply to my folder", icon: FileDiff },
  { value: "keep", label: "Keep the branch", icon: GitBranch },
];

function wordsFor(way: string, { branch, into }: worktree.Preview) {
  if (way === "merge") {
    return { about: `Merges ${branch} into ${into || "your branch"}.`, action: into ? `Merge into ${into}` : "Merge" };
  }
  return way === "apply"
    ? {
        about: "Changes the files in your folder, on top of your own edits. Nothing is committed there.",
        action: "Apply",
      }
    : {
        about: `Leaves the work on ${branch} and puts the worktree away, so that you can check it out.`,
        action: "Keep",
      };
}

/** Brings a worktree's work to the person's checkout. */
export function BringBack({ session, onClose }: { session: Session; onClose: () => void }) {
  const [done, setDone] = useState<{ way: string; text: string }>();
  return (
    <Dialog title="Bring the work back" className="prompt bring-back" onClose={onClose}>
      <h2>Bring the work back</h2>
      {done ? (
        <>
          <Callout level="info" message={done.text} />
          <footer>
            {done.way !== "marked" && (
              <Button onClick={() => attempt(Sessions.Archive(session.id, true).then(onClose))}>Archive session</Button>
            )}
            <Button variant="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </footer>
        </>
      ) : (
        <Choice session={session} onDone={(way, text) => setDone({ way, text })} onClose={onClose} />
      )}
    </Dialog>
  );
}

interface ChoiceProps {
  session: Session;
  onDone: (way: string, text: string) => void;
  onClose: () => void;
}

function Choice({ session, onDone, onClose }: ChoiceProps) {
  const shortPath = useShortPath();
  const [way, setWay] = useState("merge");
  const [message, setMessage] = useState("");
  const [trusted, setTrusted] = useState(false);
  const asked = { session: session.id, way, trusted, into: "", message: "" };
  const reading = useQuery({
    ...fresh(["worktrees", "preview", asked], () => Worktrees.Preview(asked)),
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  const readAgain = () => void refresh(["worktrees", "preview"]);
  useBackendEvent("ended", (ended) => ended.session === session.id && readAgain());
  const seen = reading.data;

  const act = useMutation({
    mutationFn: async (how: "bring" | "resolve" | "mark") => {
      const request = { ...asked, into: seen?.into ?? "", message };
      if (how === "bring") return Worktrees.Bring(request).then((text) => onDone(way, text));
      if (how === "resolve") return Worktrees.Resolve(request).then(onClose);
      await Worktrees.Mark(request);
      onDone(
        "marked",
        `The conflicts are marked in \`${shortPath(session.settings.folder)}\`. Edit the files there, then bring the work back.`,
      );
    },
    onError: readAgain,
  });
  const busy = act.isPending || reading.isPlaceholderData;
  const programs = seen ? [...seen.hooks, ...seen.filters] : [];
  const stuck = !seen || seen.obstacle !== "" || (seen.filters.length > 0 && !trusted);
  const choose = (next: string) => {
    act.reset();
    setWay(next);
  };

  return (
    <>
      <Segments label="How" value={way} options={ways} onChange={choose} />
      {reading.isPending && <Loading label="Comparing…" />}
      {seen && (
        <div className="stack bring-back-body" aria-busy={reading.isPlaceholderData}>
          <p className="muted selectable">{wordsFor(way, seen).about}</p>
          <Outlook way={way} seen={seen} />
          {seen.commits && !seen.resolving && !seen.obstacle && (
            <Field
              label={`Message for the commit on ${seen.branch}`}
              placeholder={session.title}
              value={message}
              onChange={setMessage}
            />
          )}
          {programs.length > 0 && (
            <label className="row">
              <input type="checkbox" checked={trusted} onChange={() => setTrusted(!trusted)} />
              Run the repository’s {programs.join(", ")} outside the sandbox. That can run what the agent wrote.
            </label>
          )}
        </div>
      )}
      <Problem error={act.error ?? reading.error} />
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        {seen?.conflicts.length ? (
          <>
            {!seen.resolving && (
              <Button disabled={stuck} onClick={() => !busy && act.mutate("mark")}>
                Resolve by hand
              </Button>
            )}
            <Button variant="primary" disabled={stuck} busy={busy} onClick={() => act.mutate("resolve")}>
              Have the agent resolve
            </Button>
          </>
        ) : (
          <Button variant="primary" disabled={stuck} busy={busy} onClick={() => act.mutate("bring")}>
            {seen ? wordsFor(way, seen).action : "Bring back"}
          </Button>
        )}
      </footer>
    </>
  );
}

/** What would come of it. */
function Outlook({ way, seen }: { way: string; seen: worktree.Preview }) {
  const { obstacle, conflicts, files, left, origin, into } = seen;
  if (obstacle) return <Callout level="warning" message={obstacle} />;
  if (conflicts.length > 0) return <Conflicts conflicts={conflicts} resolving={seen.resolving} />;
  return (
    <>
      {way === "merge" && origin && origin !== into && (
        <Callout
          level="warning"
          message={`The work began on ${origin}, and your folder is now on ${into}. A merge also brings the commits that ${into} lacks of ${origin}.`}
        />
      )}
      {way !== "keep" &&
        (files.length > 0 ? (
          <Names title={`${plural(files.length, "file")} will change`} names={files} />
        ) : (
          <p>No file will change.</p>
        ))}
      {left.length > 0 && <Names title="Not in git, so these stay with the worktree" names={left} />}
    </>
  );
}
