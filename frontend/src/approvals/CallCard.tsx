import { ShieldQuestionMark } from "lucide-react";
import { useState } from "react";

import type { agent, Approval, Call } from "../api";
import { parseObject } from "../api/json";
import { Diff } from "../diff/Diff";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Exact } from "../ui/Exact";
import { plural } from "../ui/format";
import { Form, Input } from "../ui/Form";
import { Link } from "../ui/Link";
import { useShortPath } from "../ui/paths";
import { type Asked, Card, Words } from "./Card";
import { useAnswer } from "./useAnswer";

const titles: Record<string, string> = {
  command: "Run this command?",
  phoneCommand: "Run this command on the phone?",
  input: "Send this to the running command?",
  edit: "Change this file?",
  read: "Read this file?",
  browse: "Open this site?",
  remote: "Use this MCP tool?",
  phone: "Let this session use the phone?",
};

/** A host or a phone is allowed for the session at least, since one use is seldom the last. */
const hostChoices: Record<string, string> = {
  session: "Allow for session",
  folder: "Allow for folder",
  always: "Allow everywhere",
};

/** The ways to say yes: the plain one, then those that the backend offers beyond this once. */
function choicesOf({ effect: { kind, question }, scopes = [], prefix }: Approval) {
  if (kind === "network" || (kind === "phone" && scopes.length > 0)) {
    if (scopes.length === 0) return [{ scope: "", label: "Allow for this command" }];
    return scopes.map((scope) => ({ scope, label: hostChoices[scope] }));
  }
  const command = prefix ? `${prefix} with any arguments` : "This exact command";
  const what = kind === "remote" ? "This tool with any arguments" : kind === "browse" ? "This site" : command;
  const word = (scope: string): { label: string; title?: string } => {
    if (question) return { label: "Always allow in this app", title: question.always };
    if (scope === "folder") return { label: "Allow for folder", title: `${what}, in every session here` };
    if (scope === "always") return { label: "Always allow", title: `${what}, in every session and on any phone` };
    return { label: "Allow for session", title: `${what}, from now on` };
  };
  // Allow does as much for a site, which is known to its session from then on.
  const further = scopes.filter((scope) => kind !== "browse" || scope !== "session");
  return [{ scope: "", label: "Allow" }, ...further.map((scope) => ({ scope, ...word(scope) }))];
}

function titleOf({ kind, question, target }: agent.Effect): string {
  if (question) return `${question.from ?? "The agent"} asks you to confirm`;
  return kind === "network" ? `Connect to ${target}?` : (titles[kind] ?? "Allow this call?");
}

function Confinement({ effect: { kind, confined } }: { effect: agent.Effect }) {
  if (kind !== "command" && kind !== "input") return null;
  return (
    <span className="badge" data-tone={confined ? undefined : "warning"}>
      {confined ? "In the sandbox" : "No sandbox"}
    </span>
  );
}

/** Exactly what would be done. */
function subjectOf({ effect, call, summary }: Approval, shortPath: (path: string) => string): string {
  const named = effect.question?.subject ?? effect.command ?? (effect.path && shortPath(effect.path));
  if (named || effect.question) return named ?? "";
  return effect.target ? inFull(call) : summary;
}

/** What goes to a site or a server is shown whole, since a summary could hide the part that matters. */
function inFull({ arguments: written }: Call): string {
  const fields = Object.entries(parseObject(written));
  const lines = fields.map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return lines.join("\n") || "No arguments";
}

/** A yes or no to a call, which the rules or the call itself asked for. */
export function CallCard({ asked }: { asked: Asked }) {
  const { id, effect, reason, prefix } = asked.approval;
  const { question } = effect;
  const shortPath = useShortPath();
  const [note, setNote] = useState("");
  const { closed, error, send } = useAnswer(id);
  const exact = subjectOf(asked.approval, shortPath);
  const lines = exact.trimEnd().split("\n").length;
  const subject = (
    <>
      {exact && (
        <pre className="output selectable">
          <Link address={question?.from && !/\s/.test(exact) ? exact : ""}>
            <Exact text={exact} />
          </Link>
        </pre>
      )}
      {effect.diff && <Diff diff={effect.diff} />}
    </>
  );

  return (
    <Card
      asked={asked}
      icon={ShieldQuestionMark}
      title={titleOf(effect)}
      reason={question ? undefined : reason}
      badge={
        <>
          <Confinement effect={effect} />
          {lines > 1 && <span className="badge">{plural(lines, "line")}</span>}
        </>
      }
    >
      {question ? (
        <Words question={question}>{subject}</Words>
      ) : (
        <div className="approval-subject stack" role="group" aria-label="What would be done" tabIndex={0}>
          {subject}
        </div>
      )}
      {effect.description && (
        <p className="detail selectable">
          The agent says: “<Exact text={effect.description} />”
        </p>
      )}
      <Problem error={error} />
      <footer>
        {choicesOf(asked.approval).map(({ scope, label, ...rest }, index) => (
          <Button
            key={scope}
            variant={index === 0 ? "primary" : undefined}
            disabled={closed}
            onClick={() => send({ scope })}
            {...rest}
          >
            {label}
          </Button>
        ))}
        <Form className="row" onSubmit={() => send({ allow: false, note: note.trim() })}>
          <Input label="Note to go with a denial" placeholder="Or say why not…" value={note} onChange={setNote} />
          <Button type="submit" disabled={closed}>
            Deny
          </Button>
        </Form>
      </footer>
      {prefix && (
        <p className="detail">
          For the session or the folder, this covers <code className="inline-code">{prefix}</code> … with any arguments.
        </p>
      )}
    </Card>
  );
}
