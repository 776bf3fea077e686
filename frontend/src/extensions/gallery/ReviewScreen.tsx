import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, ChevronRight } from "lucide-react";
import { useState } from "react";

import { Extensions, type gallery } from "../../api";
import { fresh } from "../../api/queries";
import { Diff } from "../../diff/Diff";
import { Button, IconButton } from "../../ui/Button";
import { Callout, Problem } from "../../ui/Callout";
import { plural } from "../../ui/format";
import { Loaded } from "../../ui/States";
import { refreshModules } from "../readings";
import { Usage } from "../Usage";

interface ReviewProps {
  name: string;
  onBack: () => void;
  onInstalled: () => void;
}

/** The files that installing would write. The only way to install is through here. */
export function ReviewScreen({ name, onBack, onInstalled }: ReviewProps) {
  // Never kept, and never read again unasked: the button must install what is on the screen.
  const review = useQuery({ ...fresh(["review", name], () => Extensions.Review(name)), gcTime: 0 });
  return (
    <div className="stack">
      <div className="row">
        <IconButton icon={ArrowLeft} label="Back to the gallery" autoFocus onClick={onBack} />
        <h3 className="truncate">{review.data?.entry.title ?? name}</h3>
        <span className="detail">{review.data?.entry.version}</span>
      </div>
      <Loaded query={review} label="Fetching and checking its files…">
        {(read) => <Files review={read} onInstalled={onInstalled} />}
      </Loaded>
    </div>
  );
}

function Files({ review, onInstalled }: { review: gallery.Review; onInstalled: () => void }) {
  const { entry, replaces, files, edited } = review;
  const install = useMutation({
    mutationFn: () => Extensions.Install(review.id, edited.length > 0),
    onSuccess: () => refreshModules().then(onInstalled),
  });
  const updating = replaces.repo !== "";
  const current = files.every(({ kind }) => kind === "same") && replaces.commit === entry.source.commit;
  const first = files.find(({ kind }) => kind !== "same") ?? files[0];
  return (
    <>
      <div className="row">
        <p className="grow detail selectable">
          {plural(files.length, "file")} from {entry.source.repo} at {entry.source.commit.slice(0, 7)}, checked against
          the index.{" "}
          {updating
            ? "If it is on, the new code runs at once."
            : "Read the code first. It stays off until you turn it on."}
        </p>
        <Button
          variant={edited.length > 0 ? "danger" : "primary"}
          disabled={current}
          busy={install.isPending}
          onClick={() => install.mutate()}
        >
          {current ? "Installed" : edited.length > 0 ? "Discard my edits and update" : updating ? "Update" : "Install"}
        </Button>
      </div>
      {updating && replaces.repo !== entry.source.repo && (
        <Callout level="warning" message={`Your version came from another repository, ${replaces.repo}.`} />
      )}
      {edited.length > 0 && (
        <Callout level="warning" message={`You have edited ${edited.join(", ")}. Updating discards those edits.`} />
      )}
      <Usage report={review.usage} />
      <Problem error={install.error} />
      <div className="card">
        {files.map((file) => (
          <File key={file.name} file={file} marked={updating} startsOpen={file === first} />
        ))}
      </div>
    </>
  );
}

function File({ file, marked, startsOpen }: { file: gallery.Change; marked: boolean; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const [whole, setWhole] = useState(file.diff === "");
  return (
    <div className="stack gallery-file" data-whole={whole}>
      <button type="button" className="row" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="chevron" />
        <code className="grow truncate">{file.name}</code>
        {marked && file.kind !== "same" && (
          <span className="badge" data-tone="info">
            {file.kind}
          </span>
        )}
        {file.kind !== "removed" && <span className="detail">{plural(file.size, "byte")}</span>}
      </button>
      {open && file.binary && <p className="detail">A picture, a font or a sound.</p>}
      {open && !file.binary && <Diff diff={whole ? asListing(file.text) : file.diff} />}
      {open && file.diff !== "" && file.kind === "changed" && (
        <Button variant="quiet" onClick={() => setWhole(!whole)}>
          {whole ? "Show the changes" : "Show the whole file"}
        </Button>
      )}
    </div>
  );
}

/** A diff with no changes, which numbers the lines and shows invisible characters. */
function asListing(text: string): string {
  return `@@ -1 +1 @@\n ${text.replace(/\r?\n$/, "").replaceAll("\n", "\n ")}`;
}
