import { useState } from "react";

import { Loading } from "../ui/States";

/** A picture with its size under it. Another source needs another key. */
export function FolderPicture({ source, label, caption }: { source: string; label: string; caption?: string }) {
  const [size, setSize] = useState<string | null>();
  if (size === null) return <p className="state">This cannot be shown as a picture.</p>;
  return (
    <figure>
      <img
        className="pane-picture"
        src={source}
        alt={label}
        hidden={!size}
        decoding="async"
        onLoad={({ currentTarget }) => setSize(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
        onError={() => setSize(null)}
      />
      {size ? <figcaption className="detail">{caption ?? size}</figcaption> : <Loading />}
    </figure>
  );
}
