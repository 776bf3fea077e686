import "./extensions.css";

import { Puzzle, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";

import { focusComposer } from "../composer/focus";
import { showPage } from "../navigation/navigation";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Empty } from "../ui/States";
import { useEscape } from "../ui/useEscape";
import { type Place, type Surface, useAdded, useSurface } from "./added";

/** A module's page, in the place of the session. */
export function ModulePage({ place }: { place: Place }) {
  const page = useSurface("page", place);
  useEscape(() => {
    if (!page?.keepsEscape) showPage(null);
  });
  return (
    <main className="module-page">
      <header className="bar">
        <h1 className="grow truncate">{page?.title ?? place.module}</h1>
        <IconButton icon={X} label="Close page" onClick={() => showPage(null)} />
      </header>
      <Drawing module={place.module} draw={page?.draw} />
    </main>
  );
}

/** A module's panel, beside whichever session is open. */
export function ModulePanel() {
  const open = useAdded((state) => state.panel);
  return open && <Panel place={open} />;
}

function Panel({ place }: { place: Place }) {
  const panel = useSurface("panel", place);
  const title = panel?.title ?? place.module;
  const close = () => {
    useAdded.setState({ panel: null });
    focusComposer();
  };
  // Or the key would go on to stop the session's work.
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault();
    close();
  };
  return (
    <aside className={panel?.wide ? "module-panel wide" : "module-panel"} aria-label={title} onKeyDown={onKeyDown}>
      <header className="bar">
        <h2 className="grow truncate">{title}</h2>
        <IconButton icon={X} label={`Close ${title}`} onClick={close} />
      </header>
      <Drawing module={place.module} draw={panel?.draw} />
    </aside>
  );
}

export function ModuleSheet() {
  const open = useAdded((state) => state.sheet);
  return open && <Sheet place={open} props={open.props} />;
}

function Sheet({ place, props }: { place: Place; props?: object }) {
  const sheet = useSurface("sheet", place);
  const title = sheet?.title ?? place.module;
  const close = () => useAdded.setState({ sheet: null });
  return (
    <Dialog title={title} className={sheet?.wide ? "module-sheet wide" : "module-sheet"} onClose={close}>
      <header className="bar">
        <h2 className="grow truncate">{title}</h2>
        <IconButton icon={X} label="Close" onClick={close} />
      </header>
      <Drawing module={place.module} draw={sheet?.draw} props={props} />
    </Dialog>
  );
}

function Drawing({ module, draw, props }: { module: string; draw?: Surface["draw"]; props?: object }) {
  const container = useRef<HTMLDivElement>(null);
  const problem = useAdded((state) => state.problems.get(module));
  useEffect(() => (container.current ? draw?.(container.current, props) : undefined), [draw, props]);
  if (draw) return <div ref={container} className="pocket" tabIndex={0} />;
  return (
    <Empty icon={Puzzle} title={problem ? `${module} did not start` : `${module} no longer has this`}>
      {problem && (
        <p className="selectable" role="alert">
          {problem}
        </p>
      )}
    </Empty>
  );
}
