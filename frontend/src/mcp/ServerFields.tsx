import { Plus, X } from "lucide-react";

import type { mcp } from "../api";
import { Button, IconButton } from "../ui/Button";
import { Field, Input, Lines } from "../ui/Form";
import { capitalise } from "../ui/format";

interface ServerFieldsProps {
  config: mcp.Config;
  remote: boolean;
  /** What the keychain holds, less the values. */
  kept: mcp.Config;
  onChange: (config: mcp.Config) => void;
}

export function ServerFields({ config, remote, kept, onChange }: ServerFieldsProps) {
  const set =
    <Key extends keyof mcp.Config>(key: Key) =>
    (value: mcp.Config[Key]) =>
      onChange({ ...config, [key]: value });
  const name = <Field label="Name" value={config.name} onChange={set("name")} />;
  if (remote) {
    return (
      <>
        {name}
        <Field label="Address" placeholder="https://example.com/mcp" value={config.url} onChange={set("url")} />
        <Pairs
          noun="header"
          example="Authorization"
          pairs={config.headers}
          kept={kept.headers}
          onChange={set("headers")}
        />
      </>
    );
  }
  return (
    <>
      <div className="fields">
        {name}
        <Field label="Command" placeholder="npx" value={config.command} onChange={set("command")} />
        <Field label="Runs in" placeholder="Your home folder" value={config.dir} onChange={set("dir")} />
      </div>
      <Lines
        label="Arguments, one a line"
        rows={3}
        spellCheck={false}
        value={config.args.join("\n")}
        onChange={(text) => set("args")(text.split("\n"))}
      />
      <Pairs noun="variable" example="API_KEY" pairs={config.env} kept={kept.env} onChange={set("env")} />
    </>
  );
}

interface PairsProps {
  noun: string;
  example: string;
  pairs: mcp.Pair[];
  kept: mcp.Pair[];
  onChange: (pairs: mcp.Pair[]) => void;
}

function Pairs({ noun, example, pairs, kept, onChange }: PairsProps) {
  return (
    <>
      {pairs.length > 0 && <p className="detail">{capitalise(noun)}s</p>}
      {pairs.map((pair, index) => (
        <div key={index} className="row">
          <Input
            label={`Name of ${noun} ${index + 1}`}
            placeholder={example}
            autoFocus={pair.name === ""}
            value={pair.name}
            onChange={(name) => onChange(pairs.with(index, { ...pair, name }))}
          />
          <Input
            label={`Value of ${noun} ${index + 1}`}
            type="password"
            placeholder={kept.some(({ name }) => name === pair.name) ? "Unchanged" : "Value"}
            value={pair.value}
            onChange={(value) => onChange(pairs.with(index, { ...pair, value }))}
          />
          <IconButton
            icon={X}
            label={`Remove ${noun} ${index + 1}`}
            onClick={() => onChange(pairs.toSpliced(index, 1))}
          />
        </div>
      ))}
      <div className="row">
        <Button variant="quiet" icon={Plus} onClick={() => onChange([...pairs, { name: "", value: "" }])}>
          Add a {noun}
        </Button>
      </div>
    </>
  );
}
