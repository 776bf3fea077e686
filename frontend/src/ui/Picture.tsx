import { useState } from "react";

import { Dialog } from "./Dialog";

/** A thumbnail that opens at full size. */
export function Picture({ source, label }: { source: string; label: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="thumbnail" title={label} onClick={() => setOpen(true)}>
        <img src={source} alt={label} draggable={false} />
      </button>
      {open && (
        <Dialog title={label} className="lightbox" onClose={() => setOpen(false)}>
          <img src={source} alt={label} />
        </Dialog>
      )}
    </>
  );
}
