import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { Changes, type Session, Sessions } from "../api";
import { queries } from "../api/queries";
import { deferred } from "../app/deferred";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Form, Input } from "../ui/Form";
import { plural } from "../ui/format";
import { useQuestion } from "./actions";

const ChangeFolder = deferred(async () => (await import("./ChangeFolder")).ChangeFolder);
const BringBack = deferred(async () => (await import("../worktree/BringBack")).BringBack);

export function SessionDialogs() {
  const question = useQuestion();
  if (!question) return null;
  if (question.about === "folder") return <ChangeFolder session={question.session} onClose={close} />;
  if (question.about === "bring") return <BringBack session={question.session} onClose={close} />;
  return question.about === "rename" ? <Rename session={question.session} /> : <Delete session={question.session} />;
}

function close() {
  useQuestion.setState(null, true);
}

function Rename({ session }: { session: Session }) {
  const [title, setTitle] = useState(session.title);
  const rename = useMutation({ mutationFn: () => Sessions.Rename(session.id, title), onSuccess: close });
  return (
    <Dialog title="Rename session" className="prompt" onClose={close}>
      <h2>Rename session</h2>
      <Form className="stack" onSubmit={rename.mutate}>
        <Input label="Title" value={title} onChange={setTitle} />
        <Problem error={rename.error} />
        <footer>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant="primary" busy={rename.isPending}>
            Save
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}

function Delete({ session }: { session: Session }) {
  const kept = useQuery(queries.kept(session.id)).data;
  const [drop, setDrop] = useState(false);
  const remove = useMutation({
    mutationFn: async () => {
      if (drop) await Changes.DropKept(session.id);
      await Sessions.Delete(session.id);
    },
    onSuccess: close,
  });
  return (
    <Dialog title="Delete this session?" className="prompt" onClose={close}>
      <h2>Delete this session?</h2>
      <p className="muted selectable">
        “{session.title}” will be gone for good, with its attachments and its undo history. Your own files stay as they
        are.
      </p>
      {session.project && (
        <p className="muted">
          Work that is not merged stays on its branch. A worktree with uncommitted or ignored files stays too, in Menu →
          Settings.
        </p>
      )}
      {kept && kept.files > 0 && (
        <>
          <p className="muted selectable undo-result">
            Undo has kept copies of {plural(kept.files, "file")} that it deleted or overwrote. They stay in{" "}
            <code>{kept.folder}</code> until they are 30 days old.
          </p>
          <label className="row">
            <input type="checkbox" checked={drop} onChange={() => setDrop(!drop)} />
            Delete these copies too
          </label>
        </>
      )}
      <Problem error={remove.error} />
      <footer>
        <Button onClick={close}>Cancel</Button>
        <Button variant="danger" busy={remove.isPending} onClick={() => remove.mutate()}>
          Delete session
        </Button>
      </footer>
    </Dialog>
  );
}
