import { Plus, X } from "lucide-react";
import { useState } from "react";

import type { mcpclient } from "../api";
import { Button, IconButton } from "../ui/Button";
import { Field, Input, Lines } from "../ui/Form";
import { capitalise } from "../ui/format";
import { readArguments, writeArguments } from "./arguments";

interface ServerFieldsProps {
  config: mcpclient.Config;
  remote: boolean;
  onChange: (config: mcpclient.Config) => void;
}

export function ServerFields({ config, remote, onChange }: ServerFieldsProps) {
  const set =
    <Key extends keyof mcpclient.Config>(key: Key) =>
    (value: mcpclient.Config[Key]) =>
      onChange({ ...config, [key]: value });
  const name = <Field label="Name" value={config.name} onChange={set("name")} />;
  if (remote) {
    return (
      <>
        {name}
        <Field label="Address" placeholder="https://example.com/mcp" value={config.url} onChange={set("url")} />
        <Pairs noun="header" example="Authorization" pairs={config.headers} onChange={set("headers")} />
        <Values values={config.values} onChange={set("values")} />
        <Client client={config.client} onChange={set("client")} />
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
      <Arguments args={config.args} onChange={set("args")} />
      <Pairs noun="variable" example="API_KEY" pairs={config.env} onChange={set("env")} />
      <Values values={config.values} onChange={set("values")} />
    </>
  );
}

/** What the placeholders in the other fields stand for. */
function Values({ values, onChange }: { values: mcpclient.Pair[]; onChange: (values: mcpclient.Pair[]) => void }) {
  return values.map((pair, index) => (
    <Field
      key={pair.name}
      label={`Value of \${${pair.name}}`}
      type="password"
      placeholder="Unchanged"
      value={pair.value}
      onChange={(value) => onChange(values.with(index, { ...pair, value }))}
    />
  ));
}

function Client({ client, onChange }: { client: mcpclient.Client; onChange: (client: mcpclient.Client) => void }) {
  const [had] = useState(!!client.id);
  return (
    <details open={had}>
      <summary className="detail">Sign in with a client that you have registered</summary>
      <div className="fields">
        <Field label="Client ID" value={client.id ?? ""} onChange={(id) => onChange({ ...client, id })} />
        <Field
          label="Client secret"
          type="password"
          placeholder={had ? "Unchanged" : "If it has one"}
          value={client.secret ?? ""}
          onChange={(secret) => onChange({ ...client, secret })}
        />
        <Field
          label="Callback port"
          inputMode="numeric"
          maxLength={5}
          placeholder="Any"
          value={client.port ? String(client.port) : ""}
          onChange={(typed) => onChange({ ...client, port: Number(typed.replace(/\D/g, "")) })}
        />
      </div>
    </details>
  );
}

function Arguments({ args, onChange }: { args: string[]; onChange: (args: string[]) => void }) {
  const [text, setText] = useState(() => writeArguments(args));
  const change = (typed: string) => {
    setText(typed);
    onChange(readArguments(typed));
  };
  return <Lines label="Arguments, one a line" rows={3} spellCheck={false} value={text} onChange={change} />;
}

interface PairsProps {
  noun: string;
  example: string;
  pairs: mcpclient.Pair[];
  onChange: (pairs: mcpclient.Pair[]) => void;
}

function Pairs({ noun, example, pairs, onChange }: PairsProps) {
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
            placeholder={pair.kept ? "Unchanged" : "Value"}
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
