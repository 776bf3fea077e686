import { useMutation, useQuery } from "@tanstack/react-query";
import { ClipboardPaste, Globe, SquareTerminal } from "lucide-react";
import { type ReactNode, useState } from "react";

import { MCP, type mcpclient } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Dialog } from "../ui/Dialog";
import { Form, Lines } from "../ui/Form";
import { Segments } from "../ui/Segments";
import { Loaded } from "../ui/States";
import { Needs } from "./Needs";
import { ServerFields } from "./ServerFields";

const paste = { value: "paste", label: "Paste", icon: ClipboardPaste };
const kinds = [
  { value: "program", label: "Program", icon: SquareTerminal },
  { value: "remote", label: "URL", icon: Globe },
];
const blank: mcpclient.Config = {
  name: "",
  command: "",
  args: [],
  dir: "",
  env: [],
  url: "",
  headers: [],
  client: {},
  values: [],
};
const example = `{
  "mcpServers": {
    "notes": { "command": "npx", "args": ["-y", "some-server"] }
  }
}`;

/** What a form sends: the fields of its kind alone. */
function filled(config: mcpclient.Config, kind: string): mcpclient.Config {
  return kind === "remote" ? { ...config, command: "" } : { ...config, url: "" };
}

/** An empty row is nothing to lose. */
function holdsText(value: unknown): boolean {
  if (typeof value === "string") return value.trim() !== "";
  return typeof value === "object" && Object.values(value ?? {}).some(holdsText);
}

export function AddServer({ onClose }: { onClose: () => void }) {
  const [kind, setKind] = useState(paste.value);
  const [block, setBlock] = useState("");
  const [config, setConfig] = useState(blank);
  const [reviewed, setReviewed] = useState<mcpclient.Candidate[] | null>(null);
  const [answers, setAnswers] = useState<Record<string, string>>({});
  const pasting = kind === paste.value;
  const save = async () => {
    if (!pasting) return MCP.Add(filled(config, kind));
    // A block that takes values from the environment, or needs some, is shown first.
    const candidates = reviewed ?? (await MCP.Review(block));
    if (reviewed || candidates.every(({ needs }) => needs.length === 0)) return MCP.Import(block, answers);
    setReviewed(candidates);
    return "more";
  };
  return (
    <Dialog
      title="Add a server"
      className="prompt wide mcp-dialog"
      unsaved={holdsText([block, config])}
      onClose={onClose}
    >
      <header className="row">
        <h2 className="grow">Add a server</h2>
        <Segments label="How to add it" value={kind} options={[paste, ...kinds]} onChange={setKind} />
      </header>
      <Saving key={kind} verb="Add and connect" save={save} onClose={onClose}>
        {pasting ? (
          <>
            <Lines
              label="An mcpServers block, as Claude Desktop, Claude Code, Cursor or VS Code has it"
              rows={reviewed ? 5 : 9}
              spellCheck={false}
              placeholder={example}
              value={block}
              onChange={(text) => {
                setBlock(text);
                setReviewed(null);
              }}
            />
            {reviewed && <Needs servers={reviewed} answers={answers} onChange={setAnswers} focus />}
          </>
        ) : (
          <ServerFields config={config} remote={kind === "remote"} onChange={setConfig} />
        )}
      </Saving>
    </Dialog>
  );
}

export function EditServer({ id, onClose }: { id: number; onClose: () => void }) {
  // Not cached, since an argument or a URL may hold a secret.
  const kept = useQuery({ queryKey: ["mcpConfig", id], queryFn: () => MCP.Config(id), gcTime: 0 });
  return (
    <Dialog title="Edit the server" className="prompt wide mcp-dialog" onClose={onClose}>
      <Loaded query={kept} label="Reading the keychain…">
        {(config) => <Editor id={id} kept={config} onClose={onClose} />}
      </Loaded>
    </Dialog>
  );
}

function Editor({ id, kept, onClose }: { id: number; kept: mcpclient.Config; onClose: () => void }) {
  const [kind, setKind] = useState(kept.url ? "remote" : "program");
  const [config, setConfig] = useState(kept);
  return (
    <>
      <header className="row">
        <h2 className="grow">Edit the server</h2>
        <Segments label="Kind of server" value={kind} options={kinds} onChange={setKind} />
      </header>
      <Saving verb="Save" save={() => MCP.Edit(id, filled(config, kind))} onClose={onClose}>
        <ServerFields config={config} remote={kind === "remote"} onChange={setConfig} />
      </Saving>
    </>
  );
}

interface SavingProps {
  verb: string;
  /** The form stays open when this gives "more". */
  save: () => Promise<unknown>;
  disabled?: boolean;
  onClose: () => void;
  children: ReactNode;
}

export function Saving({ verb, save, disabled, onClose, children }: SavingProps) {
  const saving = useMutation({ mutationFn: save, onSuccess: (outcome) => outcome !== "more" && onClose(), gcTime: 0 });
  return (
    <Form className="stack" onSubmit={saving.mutate} onChange={() => saving.isError && saving.reset()}>
      {children}
      <Problem error={saving.error} />
      <footer className="row">
        <p className="detail grow">
          This goes to your keychain. A program runs with your rights, so add only what you trust.
        </p>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" variant="primary" busy={saving.isPending} disabled={disabled}>
          {verb}
        </Button>
      </footer>
    </Form>
  );
}
