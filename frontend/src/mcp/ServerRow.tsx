import { useMutation } from "@tanstack/react-query";
import { LogOut, Pencil, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";

import { MCP, type mcpclient } from "../api";
import { Button, IconButton } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { plural } from "../ui/format";
import { Switch } from "../ui/Switch";
import { attempt } from "../ui/toast";
import { EditServer } from "./ServerDialogs";

const states: Record<string, { label: string; tone?: string }> = {
  off: { label: "Off" },
  idle: { label: "Connects when used" },
  connecting: { label: "Connecting…", tone: "info" },
  connected: { label: "Connected", tone: "good" },
  signIn: { label: "Needs a sign-in", tone: "warning" },
  failed: { label: "Failed", tone: "error" },
};

export function ServerRow({ server }: { server: mcpclient.Server }) {
  const { id, name, state, tools, prompts, resources, log } = server;
  const signedIn = server.signedIn && state !== "signIn";
  const [editing, setEditing] = useState(false);
  return (
    <div className="stack mcp-server">
      <div className="row">
        <div className="grow">
          <div className="row item-title">
            <span className="truncate">{name}</span>
            <span className="badge" role="status" data-tone={states[state]?.tone}>
              {states[state]?.label}
            </span>
          </div>
          <p className="detail truncate">
            {server.remote ? "At" : "Runs"} {server.place}
            {signedIn && " · Signed in"}
            {resources > 0 && ` · ${plural(resources, "resource")} to mention with @`}
          </p>
        </div>
        {signedIn && (
          <Confirm question={`Sign out of ${name}?`} action="Sign out" onConfirm={() => attempt(MCP.SignOut(id))}>
            <IconButton icon={LogOut} label={`Sign out of ${name}`} />
          </Confirm>
        )}
        {state !== "off" && (
          <IconButton icon={RefreshCw} label={`Reconnect ${name}`} onClick={() => attempt(MCP.Reconnect(id))} />
        )}
        <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setEditing(true)} />
        <Confirm
          question={`Remove ${name}, and its settings from the keychain?`}
          action="Remove server"
          onConfirm={() => attempt(MCP.Remove(id))}
        >
          <IconButton icon={Trash2} label={`Remove ${name}`} />
        </Confirm>
        <Switch label={`Use ${name}`} checked={server.enabled} onChange={(on) => attempt(MCP.Enable(id, on))} />
      </div>
      {state === "failed" && <Callout level="error" message={server.problem} />}
      {state === "signIn" && <SignIn server={server} />}
      {tools.length > 0 && <Tools tools={tools} />}
      {prompts.length > 0 && (
        <details>
          <summary className="detail">{plural(prompts.length, "slash command")}</summary>
          <ul className="mcp-tools">
            {prompts.map((prompt) => (
              <li key={prompt}>
                <code className="selectable">{prompt}</code>
              </li>
            ))}
          </ul>
        </details>
      )}
      {state === "connected" && tools.length === 0 && <p className="detail">It offers no tools.</p>}
      {log && (
        <details open={state === "failed"}>
          <summary className="detail">Output</summary>
          <pre className="output selectable" tabIndex={0}>
            {log}
          </pre>
        </details>
      )}
      {editing && <EditServer id={id} onClose={() => setEditing(false)} />}
    </div>
  );
}

function SignIn({ server: { id, name, signedIn, problem } }: { server: mcpclient.Server }) {
  const signIn = useMutation({ mutationFn: () => MCP.SignIn(id) });
  const waiting = signIn.isPending;
  // The remedy is the button, so only the cause is shown.
  const cause = signedIn
    ? `${problem.split(". ")[0]}.`
    : "Sign in with your browser, or edit it to give a token instead.";
  return (
    <>
      <Callout level={waiting ? "info" : "warning"} message={waiting ? "Finish signing in, in your browser." : cause}>
        <Button
          variant={waiting ? undefined : "primary"}
          onClick={() => (waiting ? attempt(MCP.CancelSignIn()) : signIn.mutate())}
        >
          {waiting ? "Cancel" : `Sign in to ${name}${signedIn ? " again" : ""}`}
        </Button>
      </Callout>
      <Problem error={signIn.error} />
    </>
  );
}

function Tools({ tools }: { tools: mcpclient.Tool[] }) {
  const skipped = tools.filter((tool) => tool.skipped).length;
  return (
    <details>
      <summary className="detail">
        {plural(tools.length, "tool")}
        {skipped > 0 && `, ${skipped} not offered`}
      </summary>
      <ul className="stack mcp-tools">
        {tools.map((tool, index) => (
          <li key={index}>
            <div className="row">
              <code className="truncate">{tool.name}</code>
              {tool.readOnly && <span className="badge">Says it only reads</span>}
              {tool.skipped && (
                <span className="badge" data-tone="warning">
                  Not offered
                </span>
              )}
            </div>
            <p className="detail selectable">{tool.skipped || tool.description}</p>
          </li>
        ))}
      </ul>
    </details>
  );
}
