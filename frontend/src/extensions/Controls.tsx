// What modules add around a conversation.
import type { Entry } from "../api";
import { Button, IconButton } from "../ui/Button";
import { type Control, useAdded, useControls } from "./added";

/** The modules' buttons in a session's top bar, or in the composer's row. */
export function ModuleButtons({ kind }: { kind: "topbar" | "composerButton" }) {
  const open = useAdded((state) => state.panel);
  return useControls(kind).map(({ module, id, icon, label, note, panel, run }) => (
    <IconButton
      key={`${module}/${id}`}
      className="module-button"
      icon={icon}
      label={label}
      aria-expanded={panel === null ? undefined : open?.module === module && open.id === panel}
      onClick={() => run()}
    >
      {note && <span className="badge truncate">{note}</span>}
    </IconButton>
  ));
}

export function StatusLine() {
  const items = useControls("status").filter(({ label }) => label);
  if (items.length === 0) return null;
  return (
    <div className="module-status detail" role="group" aria-label="Extensions’ status">
      {items.map((item) => (
        <Status key={`${item.module}/${item.id}`} item={item} />
      ))}
    </div>
  );
}

function Status({ item: { label, note, tone, acts, run } }: { item: Control }) {
  const shown = { className: "truncate", title: note || undefined, "data-tone": tone, children: label };
  return acts ? <button type="button" {...shown} onClick={() => run()} /> : <span {...shown} />;
}

export function ReplyActions({ entry, text }: { entry: Entry; text: string }) {
  const reply = { id: String(entry.id), text, conversationId: entry.session };
  return useControls("replyAction").map(({ module, id, icon, label, run }) => (
    <Button key={`${module}/${id}`} variant="quiet" icon={icon} onClick={() => run(reply)}>
      {label}
    </Button>
  ));
}
