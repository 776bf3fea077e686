import { Exact } from "../ui/Exact";

/** A path that keeps its file name where there is no room for all of it. */
export function FilePath({ path }: { path: string }) {
  const cut = path.lastIndexOf("/", path.length - 2);
  return (
    <span className="file-path" title={path}>
      {cut > 0 && (
        <span className="truncate muted">
          <Exact text={path.slice(0, cut)} />
        </span>
      )}
      <span className="truncate">
        {cut > 0 && <span className="muted">/</span>}
        <Exact text={path.slice(cut + 1)} />
      </span>
    </span>
  );
}
