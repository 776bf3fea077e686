import { FileText, GitBranch } from "lucide-react";
import { useEffect, useRef } from "react";

import type { Session } from "../api";
import paneStyles from "../pane/view.css?inline";
import { baseName } from "../ui/paths";
import { Empty } from "../ui/States";
import { usePlace } from "../worktree/place";
import styles from "./files.css?inline";
import { useStayCurrent } from "./readings";
import { changeShown, useShown } from "./shown";
import { Tree } from "./Tree";
import { OpenButton, Viewer } from "./Viewer";

export function FilesView({ session }: { session: Session }) {
  const { id } = session;
  const { target, viewing } = useShown(id);
  const file = viewing ? target : null;
  const body = useRef<HTMLDivElement>(null);
  const place = usePlace(session.settings.folder);
  useStayCurrent(id);

  // In a narrow pane the tree and the viewer take turns, and the focus goes with them.
  useEffect(() => {
    const here = document.activeElement;
    if (here !== document.body && here?.getClientRects().length) return;
    body.current?.querySelector<HTMLElement>(file ? ".files-back" : "[role=tree]")?.focus();
  }, [file]);

  return (
    <>
      <style href="pane" precedence="pane">
        {paneStyles}
      </style>
      <style href="files" precedence="pane">
        {styles}
      </style>
      <header className="pane-header row">
        <h2>Files</h2>
        <span className="grow detail truncate">{baseName(session.settings.folder)}</span>
        <OpenButton session={id} path="" way="folder" label="Show the folder" />
      </header>
      {place?.closed ? (
        <Empty icon={GitBranch} title="The worktree is put away">
          <p>Its work is on {place.branch}. Open it again to see the files.</p>
        </Empty>
      ) : (
        <div ref={body} className="pane-body files-body" data-viewing={file !== null}>
          <div className="files-tree">
            <Tree session={id} />
          </div>
          <div className="files-viewer">
            {file ? (
              <Viewer
                key={file.path}
                session={id}
                target={file}
                onBack={() => changeShown(id, () => ({ viewing: false }))}
              />
            ) : (
              <Empty icon={FileText} title="Choose a file">
                <p>Code, Markdown, pictures, PDFs and tables show here.</p>
              </Empty>
            )}
          </div>
        </div>
      )}
    </>
  );
}
