import { useMutation, useQuery } from "@tanstack/react-query";
import { Store } from "lucide-react";
import { useState } from "react";

import { Extensions, type gallery } from "../../api";
import { cache } from "../../api/cache";
import { Button } from "../../ui/Button";
import { Callout, Problem } from "../../ui/Callout";
import { matches, plural } from "../../ui/format";
import { Field, Form, Input } from "../../ui/Form";
import { Empty, Loaded } from "../../ui/States";
import { readings } from "../readings";
import { ReviewScreen } from "./ReviewScreen";

const mostShown = 100;

export function Gallery({ onInstalled }: { onInstalled: () => void }) {
  const index = useQuery(readings.index);
  const [reviewing, setReviewing] = useState("");
  if (reviewing) return <ReviewScreen name={reviewing} onBack={() => setReviewing("")} onInstalled={onInstalled} />;
  return (
    <>
      <div className="stack">
        <Loaded query={index} label="Reading the gallery…">
          {(read) => <Entries index={read} onReview={setReviewing} />}
        </Loaded>
      </div>
      <SourceForm />
    </>
  );
}

function Entries({ index, onReview }: { index: gallery.Index; onReview: (name: string) => void }) {
  const [query, setQuery] = useState("");
  const installed = useQuery(readings.installed).data;
  const found = index.entries.filter((e) => matches(query, e.name, e.title, e.description, e.author.name, ...e.tags));
  return (
    <>
      <Input label="Search the gallery" placeholder="Search the gallery…" value={query} onChange={setQuery} />
      <div className="card">
        {found.slice(0, mostShown).map((entry) => (
          <EntryRow
            key={entry.name}
            entry={entry}
            installed={installed?.find(({ name }) => name === entry.name)}
            onReview={() => onReview(entry.name)}
          />
        ))}
        {found.length > mostShown && <p className="detail">Search to find the other {found.length - mostShown}.</p>}
        {found.length === 0 && <Empty icon={Store} title={query ? "Nothing matches" : "This gallery offers nothing"} />}
      </div>
      {index.leftOut.length > 0 && (
        <details className="detail selectable">
          <summary>{plural(index.leftOut.length, "entry", "entries")} left out</summary>
          {index.leftOut.map((reason, at) => (
            <p key={at}>{reason}</p>
          ))}
        </details>
      )}
    </>
  );
}

interface EntryRowProps {
  entry: gallery.Entry;
  installed?: gallery.Installed;
  onReview: () => void;
}

function EntryRow({ entry, installed, onReview }: EntryRowProps) {
  const outdated = installed && installed.source.commit !== entry.source.commit;
  const action = outdated ? "Review update" : "View source";
  return (
    <div className="stack">
      <div className="row">
        <div className="grow">
          <div className="row item-title">
            <span className="truncate">{entry.title}</span>
            <span className="detail truncate">{[entry.version, entry.author.name].filter(Boolean).join(" · ")}</span>
            {installed && (
              <span className="badge" data-tone={outdated ? "info" : "good"}>
                {outdated ? `You have ${installed.version}` : "Installed"}
              </span>
            )}
          </div>
          <p className="detail selectable">{entry.description}</p>
        </div>
        <Button aria-label={`${action}: ${entry.title}`} onClick={onReview}>
          {action}
        </Button>
      </div>
      {installed?.revoked && <Callout level="warning" message={`Your version was revoked: ${installed.revoked}`} />}
    </div>
  );
}

function SourceForm() {
  const source = useQuery(readings.source).data ?? "";
  const [typed, setTyped] = useState<string | null>(null);
  const save = useMutation({
    mutationFn: () => Extensions.SetGallerySource(typed ?? source),
    onSuccess: () => {
      setTyped(null);
      void cache.resetQueries({ queryKey: ["gallery"] });
    },
  });
  return (
    <Form className="stack" onSubmit={save.mutate}>
      <div className="row gallery-source">
        <Field
          label="The gallery’s address or folder"
          placeholder="Empty for Pi Pocket’s public gallery"
          value={typed ?? source}
          onChange={setTyped}
        />
        <Button type="submit" busy={save.isPending}>
          {typed === null ? "Read again" : "Use"}
        </Button>
      </div>
      <Problem error={save.error} />
    </Form>
  );
}
