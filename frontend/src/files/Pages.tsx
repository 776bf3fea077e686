import { ChevronLeft, ChevronRight } from "lucide-react";
import { useState } from "react";

import type { files } from "../api";
import { FolderPicture } from "../pane/FolderPicture";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/Form";
import { pictureAddress } from "./shown";

interface PagesProps {
  session: number;
  path: string;
  view: files.View;
  first: number;
}

/** A PDF, as the backend's picture of one page at a time. */
export function Pages({ session, path, view, first }: PagesProps) {
  const [typed, setTyped] = useState(String(first || 1));
  const within = (page: number) => Math.max(Math.min(page, view.pages), 1);
  const page = within(Number.parseInt(typed) || 1);
  const turn = (by: number) => setTyped(String(within(page + by)));
  const source = pictureAddress(session, { path, page: String(page), stamp: view.stamp });
  return (
    <>
      <div
        className="files-sheet files-picture"
        role="group"
        aria-label="Page"
        tabIndex={0}
        onKeyDown={({ key }) => turn({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? 0)}
      >
        <FolderPicture key={source} source={source} label={`Page ${page} of ${path}`} caption="" />
      </div>
      {view.pages > 1 && (
        <div className="files-pager row detail">
          <IconButton icon={ChevronLeft} label="Previous page" repeats onClick={() => turn(-1)} />
          <Input label="Page number" inputMode="numeric" value={typed} onChange={setTyped} />
          of {view.pages}
          <IconButton icon={ChevronRight} label="Next page" repeats onClick={() => turn(1)} />
        </div>
      )}
    </>
  );
}
