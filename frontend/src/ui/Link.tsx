import type { MouseEvent, ReactNode } from "react";

import { Window } from "../api";
import { attempt } from "./toast";

/** The address in its normal form if it is http or https, and otherwise null. */
export function webAddress(address: string): string | null {
  try {
    const url = new URL(address);
    return url.protocol === "http:" || url.protocol === "https:" ? url.href : null;
  } catch {
    return null;
  }
}

/** Opens a web address in the system browser; any other address is plain text. */
export function Link({ address, children }: { address: string; children: ReactNode }) {
  const url = webAddress(address);
  if (!url) return children;
  return (
    <Anchor title={url} onOpen={() => attempt(Window.OpenLink(url))}>
      {children}
    </Anchor>
  );
}

/** A link with no href, so no drag, middle click or context menu can lead the webview itself to another page. */
export function Anchor({ title, onOpen, children }: { title: string; onOpen: () => void; children: ReactNode }) {
  const open = (event: Pick<MouseEvent, "stopPropagation" | "preventDefault">) => {
    // Or Enter would go on to press what has the focus by then.
    event.preventDefault();
    event.stopPropagation();
    onOpen();
  };
  return (
    <a
      role="link"
      tabIndex={0}
      title={title}
      onClick={open}
      onKeyDown={(event) => {
        if (event.key === "Enter") open(event);
      }}
    >
      {children}
    </a>
  );
}
