import { useIsFetching, useQuery } from "@tanstack/react-query";
import { Cpu, Download, ExternalLink } from "lucide-react";
import { useState } from "react";

import { type model, type Provider, Providers, Window } from "../api";
import { refreshProviders } from "../api/cache";
import { queries } from "../api/queries";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { CheckAgain } from "../ui/CheckAgain";
import { capitalise, formatBytes, plural } from "../ui/format";
import { Form, Input } from "../ui/Form";
import { Item } from "../ui/Section";
import { Sentence } from "../ui/Sentence";
import { Empty } from "../ui/States";
import { attempt } from "../ui/toast";
import { ModelFacts } from "./ModelFacts";
import { pull, usePull } from "./pull";

/** Ollama's state, its models, and the way to get more. */
export function Ollama({ provider }: { provider: Provider }) {
  const models = useQuery(queries.models).data?.filter((model) => model.provider === provider.id) ?? [];
  const checking = useIsFetching(queries.providers) > 0;
  const { progress, error } = usePull();
  const running = provider.ready || provider.modelCount > 0;
  const checkAgain = <CheckAgain busy={checking} check={refreshProviders} />;
  if (!running) {
    return (
      <div role="group" aria-label="Ollama">
        <Empty icon={Cpu} title="Ollama was not found">
          <p className="selectable">
            <Sentence text={provider.problem} />
          </p>
          <div className="row">
            <Button icon={ExternalLink} onClick={() => attempt(Window.OpenLink("https://ollama.com/download"))}>
              Get Ollama
            </Button>
            {checkAgain}
          </div>
        </Empty>
      </div>
    );
  }

  const title = (
    <>
      Ollama
      <span className="badge" data-tone="good">
        Running
      </span>
    </>
  );
  const holdings = models.length > 0 ? plural(models.length, "model") : "It has no model yet. Download one to begin.";

  return (
    <div className="stack" role="group" aria-label="Ollama">
      <Item title={title} detail={provider.problem || holdings}>
        {checkAgain}
      </Item>
      {models.map((model) => (
        <div key={model.ref} className="row">
          <code className="grow truncate">{model.name}</code>
          <ModelFacts model={model} />
        </div>
      ))}
      {progress ? <Progress {...progress} /> : <PullForm installed={models.map((model) => model.name)} />}
      <Problem error={error} />
    </div>
  );
}

function PullForm({ installed }: { installed: string[] }) {
  const suggestions = useQuery(queries.suggestions).data?.filter(({ name }) => !installed.includes(name)) ?? [];
  const [typed, setTyped] = useState("");
  return (
    <div className="stack pull">
      {suggestions.map(({ name, gigabytes, description }) => (
        <Item key={name} title={name} detail={`${gigabytes} GB · ${description}`}>
          <Button icon={Download} aria-label={`Download ${name}`} onClick={() => void pull(name)}>
            Download
          </Button>
        </Item>
      ))}
      <Form className="row" onSubmit={() => void pull(typed.trim())}>
        <Input
          label="Model to download"
          placeholder="Or any model from Ollama’s library"
          value={typed}
          onChange={setTyped}
        />
        <Button type="submit" icon={Download} disabled={!typed.trim()}>
          Download
        </Button>
      </Form>
    </div>
  );
}

function Progress({ name, status, completed, total }: model.PullProgress) {
  return (
    <div className="stack pull">
      <Item
        title={`Downloading ${name}`}
        detail={total > 0 ? `${formatBytes(completed)} of ${formatBytes(total)}` : capitalise(status)}
      >
        <Button onClick={() => attempt(Providers.CancelPull())}>Cancel</Button>
      </Item>
      <progress aria-label={`Downloading ${name}`} value={completed} max={total || 1} />
    </div>
  );
}
