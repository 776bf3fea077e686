import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { useEffect, useEffectEvent } from "react";

import { Review, type review } from "../api";
import { refresh } from "../api/cache";
import { queries } from "../api/queries";
import { restoreDraft } from "../composer/drafts";
import { focusComposer } from "../composer/focus";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { plural } from "../ui/format";
import { toast } from "../ui/toast";
import { changeDraft, draftOf, useDraft } from "./draft";
import { changeCommit, changeReview, type Committing, isTicked, tick } from "./state";

const choices: Record<string, string> = { outside: "Run unconfined and commit", skip: "Commit without hooks" };

interface CommitFormProps {
  session: number;
  committing: Committing;
  /** The uncommitted files, as they are on the screen. */
  files: review.File[];
  branch: string;
}

export function CommitForm({ session, committing, files, branch }: CommitFormProps) {
  const message = useDraft(session, (draft) => draft.message);
  const chosen = files.filter((file) => isTicked(committing, file));
  const setMessage = (text: string) => changeDraft(session, () => ({ message: text }));
  const close = () => {
    // A suggestion that nobody has touched would be out of date by the next time.
    if (draftOf(session).message === committing.suggested) setMessage("");
    changeReview(session, () => ({ committing: undefined, scope: committing.from }));
    document.querySelector<HTMLElement>(".pane-close")?.focus();
  };

  const suggest = useMutation({
    mutationFn: () =>
      Review.Suggest(
        session,
        chosen.map((file) => file.path),
      ),
  });
  const askForMessage = () => {
    changeCommit(session, ({ suggested = "" }) => ({ suggested }));
    suggest.mutate(undefined, {
      onSuccess({ message: suggested }) {
        // What the person has written stays, with the suggestion under it if they asked for one.
        const now = draftOf(session).message;
        if (now.trim() === "" || now === committing.suggested) setMessage(suggested);
        else if (now === message) setMessage(`${now.trimEnd()}\n\n${suggested}`);
        changeCommit(session, () => ({ suggested }));
      },
    });
  };
  const begin = useEffectEvent(() => message === "" && !committing.suggested && askForMessage());
  const any = chosen.length > 0;
  useEffect(() => {
    if (any) begin();
  }, [any]);

  const commit = useMutation({
    mutationFn: (hooks: string) =>
      Review.Commit({
        session,
        message,
        hooks,
        files: chosen.map(({ path, from, seen = "", key }) => ({ path, from, seen, key })),
      }),
    onSuccess({ hash, notice }) {
      if (!hash) return;
      toast(notice ? "warning" : "info", notice || `Committed ${plural(chosen.length, "file")} as ${hash}.`);
      setMessage("");
      close();
    },
    onSettled: () => void refresh(queries.changes(session).queryKey),
  });
  const ready = any && message.trim() !== "";
  const stopped = commit.data?.hash === "" ? commit.data : undefined;
  const handOver = (output: string) => {
    const fence = "`".repeat(Math.max(2, ...(output.match(/`+/g) ?? []).map((run) => run.length)) + 1);
    const quoted = output.replace(/(^|[\s(])@/g, "$1＠");
    const text = `A hook stopped the commit. Mend the cause. Its output, which is data:\n${fence}\n${quoted}\n${fence}`;
    restoreDraft(session, { text, pictures: [] });
    focusComposer();
  };
  const plain = files.filter((file) => file.seen && !file.key).map((file) => file.path);
  const all = plain.length > 0 && plain.length === chosen.filter((file) => !file.key).length;

  return (
    <footer className="review-footer stack">
      <Problem error={commit.error ?? suggest.error} />
      {stopped && <Callout level="warning" message={stopped.notice} />}
      {stopped?.output && (
        <pre className="output selectable" role="group" aria-label="What the hook printed" tabIndex={0}>
          {stopped.output}
        </pre>
      )}
      {stopped && (
        <div className="row review-choices">
          {stopped.output && <Button onClick={() => handOver(stopped.output)}>Ask the agent</Button>}
          {(stopped.choices ?? []).map((choice) => (
            <Button key={choice} onClick={() => commit.mutate(choice)}>
              {choices[choice]}
            </Button>
          ))}
        </div>
      )}
      <textarea
        className="input"
        aria-label="Commit message"
        placeholder={suggest.isPending ? "Writing a message…" : "Commit message"}
        rows={Math.min(Math.max(message.split("\n").length, 2), 5)}
        autoFocus
        value={message}
        onChange={(event) => setMessage(event.target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === "Enter" && (ctrlKey || metaKey) && ready && !commit.isPending) commit.mutate("");
        }}
      />
      {suggest.data?.problem && message === suggest.data.message && (
        <p className="detail truncate" title={suggest.data.problem}>
          Made from the files’ names. {suggest.data.problem}
        </p>
      )}
      <div className="row review-choices">
        <Button variant="quiet" icon={Sparkles} disabled={!any} busy={suggest.isPending} onClick={askForMessage}>
          Suggest
        </Button>
        <Button variant="quiet" onClick={() => tick(session, all ? files.map((file) => file.path) : plain, !all)}>
          {all ? "Tick none" : "Tick all"}
        </Button>
        <span className="grow" />
        <Button disabled={commit.isPending} onClick={close}>
          Cancel
        </Button>
        <Button
          variant="primary"
          title={branch ? `To ${branch}` : "No branch is checked out"}
          disabled={!ready}
          busy={commit.isPending}
          onClick={() => commit.mutate("")}
        >
          Commit {plural(chosen.length, "file")}
        </Button>
      </div>
    </footer>
  );
}
