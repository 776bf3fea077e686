import "./background.css";

import { useQuery } from "@tanstack/react-query";
import { Activity, X } from "lucide-react";
import { useState } from "react";

import { Background, type tools } from "../api";
import { fresh } from "../api/queries";
import { focusComposerAfter } from "../composer/focus";
import { plainOutput } from "../transcript/terminal";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Exact } from "../ui/Exact";
import { Link } from "../ui/Link";
import { attempt } from "../ui/toast";

type Command = tools.Background;

const isRunning = ({ state }: Command) => state === "running";

export function CommandList({ commands }: { commands: Command[] }) {
  const [reading, setReading] = useState(0);
  const read = commands.find(({ id }) => id === reading);
  return (
    <>
      <ul className="dock-line background" aria-label="Background commands">
        {[...commands.filter(isRunning), ...commands.filter((each) => !isRunning(each))].map((each) => (
          <CommandRow key={each.id} command={each} onLog={() => setReading(each.id)} />
        ))}
      </ul>
      {read && <Log command={read} onClose={() => setReading(0)} />}
    </>
  );
}

function CommandRow({ command, onLog }: { command: Command; onLog: () => void }) {
  const { id, command: text, addresses } = command;
  return (
    <li className="row">
      <Activity />
      <code className="grow truncate" title={text}>
        <Exact text={text} />
      </code>
      <span className="background-addresses row">
        {addresses.map((address) => (
          <Link key={address} address={`http://${address}`}>
            {address}
          </Link>
        ))}
      </span>
      <State command={command} />
      <Button variant="quiet" aria-label={`Log of ${text}`} onClick={onLog}>
        Log
      </Button>
      {isRunning(command) ? (
        <Button variant="quiet" aria-label={`Stop ${text}`} onClick={() => act(Background.Stop(id))}>
          Stop
        </Button>
      ) : (
        <IconButton icon={X} label={`Dismiss ${text}`} onClick={() => act(Background.Dismiss(id))} />
      )}
    </li>
  );
}

/** The button goes with what it does, so the focus needs a place. */
function act(work: Promise<void>) {
  attempt(focusComposerAfter(work));
}

const states = new Map([
  ["running", { label: "Running", tone: "good" }],
  ["stopped", { label: "Stopped", tone: undefined }],
  ["done", { label: "Finished", tone: undefined }],
]);

function State({ command }: { command: Command }) {
  const { label, tone } = states.get(command.state) ?? { label: command.ending, tone: "error" };
  return (
    <span className="badge" data-tone={tone} role="status">
      {label}
    </span>
  );
}

function Log({ command, onClose }: { command: Command; onClose: () => void }) {
  const log = useQuery({
    ...fresh(["background", "log", command.id], () => Background.Log(command.id)),
    refetchInterval: isRunning(command) && 500,
  });
  return (
    <Dialog title="Log" className="prompt background-log" onClose={onClose}>
      <h2 className="row">
        <code className="truncate">
          <Exact text={command.command} />
        </code>
        <State command={command} />
      </h2>
      <div className="output" role="group" aria-label="Output" tabIndex={0}>
        <pre className="selectable">{log.data !== undefined && (plainOutput(log.data) || "No output.")}</pre>
      </div>
      <Problem error={log.error} />
      <footer>
        <Button onClick={onClose}>Close</Button>
      </footer>
    </Dialog>
  );
}
