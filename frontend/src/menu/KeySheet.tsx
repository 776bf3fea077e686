import "./menu.css";

import { X } from "lucide-react";

import { closeOverlay } from "../navigation/navigation";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { shortcutLabel } from "../ui/keys";

const groups: Record<string, [does: string, ...keys: string[]][]> = {
  Anywhere: [
    ["Search everything", shortcutLabel("K")],
    ["New session", shortcutLabel("N")],
    ["Settings", shortcutLabel(",")],
    ["Larger or smaller text", shortcutLabel("+"), shortcutLabel("−")],
    ["Usual text size", shortcutLabel("0")],
    ["This sheet", shortcutLabel("/")],
    ["Close what is open", "Esc"],
    ["Quit", shortcutLabel("Q")],
  ],
  Reading: [
    ["Find in this session", shortcutLabel("F")],
    ["Earlier or later match", "Enter", "Shift Enter"],
    ["First or last loaded message", "Home", "End"],
    ["Comment on a line of a diff", "Enter"],
    ["Next or previous diff", "N", "P"],
  ],
  Writing: [
    ["Send, or steer a run", "Enter"],
    ["Queue for after the run", "Alt Enter"],
    ["New line", "Shift Enter"],
    ["Your last message", "↑"],
    ["Attach a file of the folder", "@"],
    ["Commands", "/"],
    ["Run a shell command", "!"],
    ["Stop the run", "Esc"],
  ],
};

export function KeySheet() {
  return (
    <Dialog title="Keyboard shortcuts" className="prompt key-sheet" onClose={closeOverlay}>
      <header className="row">
        <h2 className="grow">Keyboard shortcuts</h2>
        <IconButton icon={X} label="Close" onClick={closeOverlay} />
      </header>
      <div className="key-groups">
        {Object.entries(groups).map(([name, lines]) => (
          <section key={name}>
            <h3 className="detail">{name}</h3>
            <dl>
              {lines.map(([does, ...keys]) => (
                <div key={does} className="row">
                  <dt className="grow">{does}</dt>
                  {keys.map((key) => (
                    <dd key={key}>
                      <kbd>{key}</kbd>
                    </dd>
                  ))}
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
