import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { type Session, Sessions, Window } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Form, Input } from "../ui/Form";
import { useShortPath } from "../ui/paths";
import { attempt } from "../ui/toast";
import { projectOf } from "./state";

export function ChangeFolder({ session, onClose }: { session: Session; onClose: () => void }) {
  const shortPath = useShortPath();
  const [folder, setFolder] = useState(shortPath(projectOf(session)));
  const change = useMutation({ mutationFn: () => Sessions.ChangeFolder(session.id, folder), onSuccess: onClose });
  const browse = async () => {
    const picked = await Window.PickFolder(folder);
    if (picked) setFolder(shortPath(picked));
  };
  return (
    <Dialog title="Change folder" className="prompt wide" onClose={onClose}>
      <h2>Change folder</h2>
      <p className="muted">The conversation goes on in this folder. No file is moved, and background commands end.</p>
      {session.project && <p className="muted">The session leaves its worktree. Bring its work back first.</p>}
      <Form className="stack" onSubmit={change.mutate}>
        <div className="row">
          <Input label="Folder" value={folder} onChange={setFolder} />
          <Button onClick={() => attempt(browse())}>Browse…</Button>
        </div>
        <Problem error={change.error} />
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={change.isPending}>
            Save
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}
