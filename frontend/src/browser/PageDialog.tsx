import { useState } from "react";

import type { browser } from "../api";
import { Button } from "../ui/Button";

/** A page's confirm() or prompt(), which the picture does not show. */
export function PageDialog({ dialog, send }: { dialog: browser.Dialog; send: (input: browser.Input) => void }) {
  const [text, setText] = useState(dialog.default);
  return (
    <form
      className="browser-dialog card"
      aria-label="The page asks"
      onSubmit={(event) => {
        event.preventDefault();
        send({ kind: "accept", text });
      }}
    >
      <p className="selectable" role="alert">
        <span className="detail">The page asks:</span> {dialog.message}
      </p>
      <div className="row">
        {dialog.prompt ? (
          <input className="input grow" aria-label="Answer" value={text} onChange={(e) => setText(e.target.value)} />
        ) : (
          <span className="grow" />
        )}
        <Button onClick={() => send({ kind: "cancel" })}>Cancel</Button>
        <Button type="submit" variant="primary">
          OK
        </Button>
      </div>
    </form>
  );
}
