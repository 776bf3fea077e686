import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft, Code2, ExternalLink, Eye, FileQuestion, FolderOpen, KeyRound, PenLine, Sheet } from "lucide-react";
import { useMemo, useState } from "react";

import { Files, type files } from "../api";
import { Markdown } from "../markdown/Markdown";
import { FilePath } from "../pane/FilePath";
import { FolderPicture } from "../pane/FolderPicture";
import { Button, IconButton } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Select } from "../ui/Dropdown";
import { Empty, Loaded } from "../ui/States";
import { attempt } from "../ui/toast";
import { PathsContext } from "./PathLink";
import { Pages } from "./Pages";
import { viewing } from "./readings";
import { pictureAddress } from "./shown";
import { Source } from "./Source";
import { Table } from "./Table";

/** Longer Markdown is shown as it was written, since all of it would be laid out. */
const longestDrawn = 200_000;

const icons = { app: ExternalLink, editor: PenLine, folder: FolderOpen };

export function OpenButton(props: { session: number; path: string; way: keyof typeof icons; label: string }) {
  const { session, path, way, label } = props;
  return <IconButton icon={icons[way]} label={label} onClick={() => attempt(Files.Open(session, path, way))} />;
}

interface ViewerProps {
  session: number;
  target: { path: string; line: number };
  onBack: () => void;
}

export function Viewer({ session, target, onBack }: ViewerProps) {
  const { path } = target;
  const [sheet, setSheet] = useState(1);
  const [flipped, setFlipped] = useState(false);
  const query = useQuery({ ...viewing(session, path, sheet), placeholderData: keepPreviousData });
  const view = query.isError ? undefined : query.data;
  const twoWays = view && view.text !== "" && /markdown|table|picture/.test(view.kind) && !isTooLong(view);
  // A line can only be shown in the source.
  const source = flipped !== target.line > 0;

  return (
    <>
      <div className="files-bar row">
        <IconButton icon={ArrowLeft} className="files-back" label="Back to the tree" onClick={onBack} />
        <h3 className="grow">
          <FilePath path={path} />
        </h3>
        {view && view.sheets.length > 1 && (
          <Select
            label="Sheet"
            icon={Sheet}
            value={String(sheet)}
            options={view.sheets.map((name, index) => ({ value: String(index + 1), label: name }))}
            onChange={(value) => setSheet(Number(value))}
          />
        )}
        {twoWays && (
          <IconButton
            icon={source ? Eye : Code2}
            label={source ? "Show the preview" : "Show the source"}
            onClick={() => setFlipped(!flipped)}
          />
        )}
        {view?.text && <CopyButton text={view.text} label="Copy the text" />}
        {view?.edits && <OpenButton session={session} path={path} way="editor" label="Open in the editor" />}
        {view?.opens && <OpenButton session={session} path={path} way="app" label="Open in the default app" />}
        {view && <OpenButton session={session} path={path} way="folder" label="Show in folder" />}
      </div>
      {view?.note && view.kind !== "binary" && <p className="files-note detail">{view.note}</p>}
      <Loaded query={query}>
        {(data) => <Content session={session} target={target} view={data} source={Boolean(twoWays) && source} />}
      </Loaded>
    </>
  );
}

function isTooLong({ kind, text }: files.View): boolean {
  return kind === "markdown" && text.length > longestDrawn;
}

interface ContentProps extends Omit<ViewerProps, "onBack"> {
  view: files.View;
  source: boolean;
}

function Content({ session, target, view, source }: ContentProps) {
  const { path } = target;
  const [revealed, setRevealed] = useState(false);
  const paths = useMemo(() => ({ session, base: path.slice(0, path.lastIndexOf("/") + 1) || "./" }), [session, path]);
  if (view.key && !revealed) {
    return (
      <Empty icon={KeyRound} title="This file may hold keys or passwords">
        <Button onClick={() => setRevealed(true)}>Show it</Button>
      </Empty>
    );
  }
  switch (source || isTooLong(view) ? "text" : view.kind) {
    case "text":
      return <Source path={path} text={view.text} target={target} />;
    case "document":
      return <Source path="" text={view.text} target={target} />;
    case "table":
      return <Table key={view.rows[0]?.join()} rows={view.rows} />;
    case "pdf":
      return <Pages session={session} path={path} view={view} first={target.line} />;
    case "markdown":
      return (
        <div className="files-sheet" role="group" aria-label="Preview" tabIndex={0}>
          <PathsContext value={paths}>
            <Markdown text={view.text} />
          </PathsContext>
        </div>
      );
    case "picture":
      return (
        <div className="files-sheet files-picture" role="group" aria-label="Preview" tabIndex={0}>
          <FolderPicture key={view.stamp} source={pictureAddress(session, { path, stamp: view.stamp })} label={path} />
        </div>
      );
    default:
      return (
        <Empty icon={FileQuestion} title="This file cannot be shown">
          <p className="selectable">
            {view.note || `It is not text, and has ${view.size.toLocaleString("en")} bytes.`}
          </p>
        </Empty>
      );
  }
}
