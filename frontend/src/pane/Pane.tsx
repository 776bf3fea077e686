import "./pane.css";

import { X } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, type PointerEvent, useRef, useState } from "react";

import type { Session } from "../api";
import { deferred } from "../app/deferred";
import { type PaneName, showPane } from "../navigation/navigation";
import { saveSetting, useSetting } from "../settings/setting";
import { IconButton } from "../ui/Button";
import { capitalise } from "../ui/format";
import { attempt } from "../ui/toast";

/** Without its font, a screen of code would be laid out in one of the system's first. */
async function withFont<Module>(loading: Promise<Module>): Promise<Module> {
  await Promise.allSettled([loading, document.fonts.load('1em "JetBrains Mono Variable"')]);
  return loading;
}

const views = {
  changes: deferred(async () => (await withFont(import("../review/ReviewView"))).ReviewView),
  files: deferred(async () => (await withFont(import("../files/FilesView"))).FilesView),
};

/** The pane's share of the session's width, in percent. */
const [least, most, step] = [10, 90, 4];

/** The frame of Changes and Files, whose code and styles load when they are first shown. */
export function Pane({ session, name, onSent }: { session: Session; name: PaneName; onSent: () => void }) {
  const pane = useRef<HTMLElement>(null);
  const saved = useSetting("paneWidth") ?? 50;
  const [moved, setMoved] = useState<number>();
  const share = moved ?? saved;
  const View = views[name];

  /** From where the edge is drawn, since the style sheet keeps room for both sides. */
  const moveEdge = (to: (left: number) => number, by = 0) => {
    const room = pane.current?.parentElement?.getBoundingClientRect();
    if (!pane.current || !room) return;
    const wanted = (100 * (room.right - to(pane.current.getBoundingClientRect().left))) / room.width + by;
    setMoved(Math.min(Math.max(wanted, least), most));
  };
  const save = () => Math.round(share) !== saved && attempt(saveSetting("paneWidth", Math.round(share)));
  const onKeyDown = ({ key }: KeyboardEvent) => {
    const by = { ArrowLeft: step, ArrowRight: -step, Home: -100, End: 100 }[key];
    if (by) moveEdge((left) => left, by);
  };
  const onPointerMove = ({ currentTarget, pointerId, clientX }: PointerEvent) => {
    if (currentTarget.hasPointerCapture(pointerId)) moveEdge(() => clientX);
  };

  return (
    <aside
      ref={pane}
      className={`pane ${name}`}
      aria-label={capitalise(name)}
      style={{ "--share": `${share}%` } as CSSProperties}
    >
      <div
        className="pane-edge"
        role="separator"
        tabIndex={0}
        aria-label="Width of the pane"
        aria-orientation="vertical"
        aria-valuemin={least}
        aria-valuemax={most}
        aria-valuenow={Math.round(share)}
        onKeyDown={onKeyDown}
        onKeyUp={save}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={onPointerMove}
        onPointerUp={save}
      />
      <IconButton icon={X} className="pane-close" label={`Close ${capitalise(name)}`} onClick={() => showPane(null)} />
      <div className="pane-view">
        <View key={session.settings.folder} session={session} onSent={onSent} />
      </div>
    </aside>
  );
}
