import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import { Watches } from "../api";
import { queries } from "../api/queries";
import { useNavigation } from "../navigation/navigation";
import { type Choice, SessionPicker } from "../session/SessionPicker";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Field, Form, Lines } from "../ui/Form";
import { eventLabels } from "./readings";

/** The owner's sessions in folders, which a watch can write to. */
function useFolderSessions(): Choice[] {
  return (useQuery(queries.sessions).data ?? []).filter(
    ({ settings, archived, bond, creator = "owner" }) =>
      settings.kind === "folder" && !archived && bond !== "subagent" && creator === "owner",
  );
}

interface WatchDialogProps {
  title: string;
  choices: Choice[];
  /** The session that is chosen at first, if it is among the choices. */
  initial: number;
  ready: boolean;
  add: (session: number) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
}

function WatchDialog({ title, choices, initial, ready, add, onClose, children }: WatchDialogProps) {
  const [wanted, setWanted] = useState(initial);
  const chosen = choices.find(({ id }) => id === wanted) ?? choices[0];
  const adding = useMutation({ mutationFn: add, onSuccess: onClose });
  return (
    <Dialog title={title} className="prompt wide" onClose={onClose}>
      <h2>{title}</h2>
      <Form className="stack" onSubmit={() => chosen && adding.mutate(chosen.id)}>
        {children}
        {!chosen && <Callout level="info" message="A session in a folder does the watching. Start one first." />}
        <Problem error={adding.error} />
        <footer className="row">
          {chosen && <SessionPicker choices={choices} chosen={chosen} onChoose={setWanted} />}
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={adding.isPending} disabled={!chosen || !ready}>
            Start watching
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}

export function NewPullWatch({ onClose }: { onClose: () => void }) {
  const [pull, setPull] = useState("");
  return (
    <WatchDialog
      title="Watch a pull request"
      choices={useFolderSessions()}
      initial={useNavigation((state) => state.session)}
      ready
      add={(session) => Watches.WatchPull(session, pull)}
      onClose={onClose}
    >
      <Field label="Pull request" placeholder="A URL, owner/name#12 or 12" autoFocus value={pull} onChange={setPull} />
      <p className="detail">Leave it empty for the pull request of the branch that the session’s folder is on.</p>
    </WatchDialog>
  );
}

export function NewRepoWatch({ onClose }: { onClose: () => void }) {
  const [repo, setRepo] = useState("");
  const [events, setEvents] = useState(["issues"]);
  const [instructions, setInstructions] = useState("");
  const toggle = (event: string, on: boolean) =>
    setEvents(on ? [...events, event] : events.filter((each) => each !== event));
  return (
    <WatchDialog
      title="Watch a repository"
      choices={[{ id: 0, title: "Assistant" }, ...useFolderSessions()]}
      initial={0}
      ready={repo.trim() !== "" && events.length > 0 && instructions.trim() !== ""}
      add={(session) => Watches.WatchRepo(session, repo, events, instructions)}
      onClose={onClose}
    >
      <Field label="Repository" placeholder="owner/name or its URL" autoFocus value={repo} onChange={setRepo} />
      <div className="row watch-events" role="group" aria-label="Events">
        {Object.entries(eventLabels).map(([event, label]) => (
          <label key={event} className="row">
            <input
              type="checkbox"
              aria-label={label}
              checked={events.includes(event)}
              onChange={({ target }) => toggle(event, target.checked)}
            />
            {label}
          </label>
        ))}
      </div>
      <Lines
        label="Standing instructions"
        placeholder="What should be done each time"
        rows={3}
        value={instructions}
        onChange={setInstructions}
      />
    </WatchDialog>
  );
}
