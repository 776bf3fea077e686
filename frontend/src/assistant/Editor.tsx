import { useMutation } from "@tanstack/react-query";
import type { KeyboardEvent } from "react";

import { Workspace, type workspace } from "../api";
import { cache, refresh } from "../api/cache";
import { Button } from "../ui/Button";
import { Callout, Problem } from "../ui/Callout";
import { Confirm } from "../ui/Confirm";
import { shortcutKey } from "../ui/keys";
import { baseName } from "../ui/paths";
import { describeFile } from "./files";
import { readings } from "./readings";
import { type Edit, setEdit, useUnsaved } from "./unsaved";

export function Editor({ document }: { document: workspace.Document }) {
  const { name, template } = document;
  const edit = useUnsaved(({ edits }) => edits[name]);
  const text = edit?.text ?? document.text;
  const save = useMutation({ mutationFn: (sent: Edit) => saveEdit(document, sent) });
  const overtaken = edit && edit.base !== document.text && !save.isPending;

  const change = (next: string) => {
    if (!save.isPending) save.reset();
    setEdit(
      name,
      next === document.text && !save.isPending ? undefined : { base: edit?.base ?? document.text, text: next },
    );
  };
  const discard = () => change(document.text);
  const saveByKey = (event: KeyboardEvent) => {
    if (shortcutKey(event.nativeEvent) !== "s") return;
    event.preventDefault();
    if (edit && !save.isPending) save.mutate(edit);
  };

  return (
    <div className="stack editor">
      <p className="row detail">
        <span className="grow">{describeFile(name).purpose}</span>
        <code className="selectable">{baseName(name)}</code>
      </p>
      {overtaken ? (
        <Callout level="warning" message="This file was changed elsewhere while you edited it, to the text just below.">
          <Confirm question="Drop what you typed, and take that text?" action="Drop mine" onConfirm={discard}>
            <Button>Take that text</Button>
          </Confirm>
          <Button onClick={() => save.mutate({ base: document.text, text })}>Save mine over it</Button>
        </Callout>
      ) : (
        <Problem error={save.error} />
      )}
      {overtaken && (
        <pre className="output selectable" tabIndex={0}>
          {document.text || "(empty)"}
        </pre>
      )}
      <textarea
        aria-label={`Text of ${name}`}
        placeholder={document.missing ? "Not in use. Write here and save to use it." : ""}
        spellCheck={false}
        value={text}
        onChange={(event) => change(event.target.value)}
        onKeyDown={saveByKey}
      />
      <div className="row">
        {template && (
          <Confirm
            question="Replace the text in this box with the default?"
            action="Replace it"
            onConfirm={() => change(template)}
          >
            <Button variant="quiet" disabled={text === template}>
              Restore the default
            </Button>
          </Confirm>
        )}
        <span className="grow" />
        <span className="detail" role="status">
          {!edit && save.isSuccess && "Saved"}
        </span>
        {edit && (
          <Confirm question="Drop what you typed since the last save?" action="Discard it" onConfirm={discard}>
            <Button>Discard</Button>
          </Confirm>
        )}
        <Button
          variant="primary"
          disabled={!edit || overtaken}
          busy={save.isPending}
          onClick={() => edit && save.mutate(edit)}
        >
          Save
        </Button>
      </div>
    </div>
  );
}

async function saveEdit(document: workspace.Document, sent: Edit) {
  const { name } = document;
  const { queryKey } = readings.document(name);
  try {
    await Workspace.Save(name, sent.base, sent.text);
    cache.setQueryData(queryKey, { ...document, text: sent.text, missing: false });
    // What was typed during the save is a new edit.
    const text = useUnsaved.getState().edits[name]?.text ?? sent.text;
    setEdit(name, text === sent.text ? undefined : { base: sent.text, text });
  } finally {
    await refresh(queryKey);
  }
}
