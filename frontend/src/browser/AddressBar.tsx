import { ArrowLeft, RotateCw } from "lucide-react";
import { useState } from "react";

import type { browser } from "../api";
import { IconButton } from "../ui/Button";

export function AddressBar({ state, send }: { state: browser.State; send: (input: browser.Input) => void }) {
  // What is being typed gives way when the browser arrives at another page.
  const [typed, setTyped] = useState<{ text: string; over: string } | null>(null);
  if (typed && typed.over !== state.address) setTyped(null);
  const text = typed?.text ?? state.address;
  return (
    <form
      className="browser-address row"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim()) send({ kind: "open", text });
      }}
    >
      <IconButton
        icon={ArrowLeft}
        label="Back"
        repeats
        disabled={!state.running}
        onClick={() => send({ kind: "back" })}
      />
      <IconButton icon={RotateCw} label="Reload" disabled={!state.address} onClick={() => send({ kind: "reload" })} />
      <input
        className="input grow"
        aria-label="Address"
        placeholder="Type an address"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => setTyped({ text: target.value, over: state.address })}
        onFocus={({ target }) => target.select()}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.preventDefault(); // It would otherwise stop the run.
          setTyped(null);
        }}
      />
    </form>
  );
}
