import "./approvals.css";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ShieldQuestionMark } from "lucide-react";
import { type KeyboardEvent, useEffect, useState } from "react";

import { type Answer, type Approval, Approvals } from "../api";
import { queries } from "../api/queries";
import { focusComposer } from "../composer/focus";
import { Diff } from "../diff/Diff";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { onFirstClick } from "../ui/clicks";
import { Exact } from "../ui/Exact";
import { plural } from "../ui/format";
import { Form, Input } from "../ui/Form";
import { useShortPath } from "../ui/paths";
import { Sentence } from "../ui/Sentence";

const questions: Record<string, string> = {
  command: "Run this command?",
  input: "Send this to the running command?",
  edit: "Change this file?",
  read: "Read this file?",
};

/** A card takes no answer at first, so that a click or key meant for the one before cannot decide it unread. */
const armingDelay = 600;

/** The oldest call of a session that waits for the person. */
export function ApprovalDock({ session }: { session: number }) {
  const approval = useQuery(queries.approvals).data?.find((each) => each.session === session);
  return approval && <ApprovalCard key={approval.id} approval={approval} />;
}

function ApprovalCard({ approval }: { approval: Approval }) {
  const { effect } = approval;
  const shortPath = useShortPath();
  const [note, setNote] = useState("");
  const answer = useMutation({
    mutationFn: (decision: Answer) => Approvals.Answer(approval.id, decision),
    onSuccess: focusComposer,
  });
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setArmed, armingDelay, true);
    return () => clearTimeout(timer);
  }, []);
  const closed = !armed || answer.isPending || answer.isSuccess;
  const exact = effect.command ?? (effect.path ? shortPath(effect.path) : approval.summary);
  const lines = exact.trimEnd().split("\n").length;

  const allow = (scope: string) => onFirstClick(() => answer.mutate({ allow: true, scope, note: "" }));
  // Otherwise backing out of the note would stop the run.
  const leaveOnEscape = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    focusComposer();
  };

  return (
    <section className="approval" aria-label="Approval" onKeyDown={leaveOnEscape}>
      <header role="alert">
        <ShieldQuestionMark data-tone="warning" />
        <p className="grow">
          <strong>{questions[effect.kind] ?? "Allow this call?"}</strong>{" "}
          <span className="muted selectable">
            <Sentence text={approval.reason} />
          </span>
        </p>
        {lines > 1 && <span className="badge">{plural(lines, "line")}</span>}
      </header>
      <div className="approval-subject stack" role="group" aria-label="What would be done" tabIndex={0}>
        <pre className="output selectable">
          <Exact text={exact} />
        </pre>
        {effect.diff && <Diff diff={effect.diff} />}
      </div>
      <Problem error={answer.error} />
      <footer>
        <Button variant="primary" disabled={closed} onClick={allow("")}>
          Allow
        </Button>
        {approval.grantable && (
          <>
            <Button disabled={closed} title="This exact command, from now on" onClick={allow("session")}>
              Allow for session
            </Button>
            <Button disabled={closed} title="This exact command, in every session here" onClick={allow("folder")}>
              Allow for folder
            </Button>
          </>
        )}
        <Form className="row" onSubmit={() => answer.mutate({ allow: false, scope: "", note: note.trim() })}>
          <Input label="Note to go with a denial" placeholder="Or say why not…" value={note} onChange={setNote} />
          <Button type="submit" disabled={closed}>
            Deny
          </Button>
        </Form>
      </footer>
    </section>
  );
}
