import { useQuery } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useState } from "react";

import { Files, type files } from "../api";
import { cache } from "../api/cache";
import { queries } from "../api/queries";
import { Anchor } from "../ui/Link";
import type { Written } from "./paths";
import { pictureAddress, showFile } from "./shown";

interface Paths {
  session: number;
  /** The folder of the document in which they stand. An answer has none. */
  base?: string;
}

/** Whose folder the paths in Markdown are looked for in. */
export const PathsContext = createContext<Paths | null>(null);

/** The lookups of one drawing go to the backend together. */
const batches = new Map<number, { names: string[]; found: Promise<files.Found[]> }>();

async function find(session: number, name: string): Promise<files.Found | undefined> {
  let batch = batches.get(session);
  if (!batch) {
    const names: string[] = [];
    const found = new Promise((resolve) => setTimeout(resolve)).then(() => {
      batches.delete(session);
      return Files.Find(session, names);
    });
    batches.set(session, (batch = { names, found }));
  }
  const index = batch.names.push(name) - 1;
  return (await batch.found)[index];
}

async function resolve({ session, base }: Paths, name: string): Promise<files.Found | null> {
  const names = base ? [base + name, name] : [name];
  if (!base) {
    // A model often gives only the end of the path of a file that it has changed.
    const changed = (await cache.query(queries.changes(session))).flatMap((turn) => turn.files);
    const alike = new Set(changed.map((file) => file.path).filter((path) => path.endsWith(`/${name}`)));
    if (alike.size === 1) names.push(...alike);
  } else if (name.startsWith("/")) names.push(`.${name}`);
  return (await Promise.all(names.map((each) => find(session, each)))).find((found) => found?.path) ?? null;
}

interface PathLinkProps {
  written: Written | null;
  /** The text of a picture, which is then shown. */
  picture?: string;
  children: ReactNode;
}

/** Opens a file of the session's folder in the pane. Where there is no such file, it is plain text. */
export function PathLink({ written, ...props }: PathLinkProps) {
  const paths = use(PathsContext);
  return paths && written ? <Found paths={paths} written={written} {...props} /> : props.children;
}

function Found({ paths, written, picture, children }: PathLinkProps & { paths: Paths; written: Written }) {
  const { session } = paths;
  const found = useQuery({
    queryKey: ["changes", session, "path", paths.base, written.name],
    queryFn: () => resolve(paths, written.name),
  }).data;
  const [broken, setBroken] = useState("");
  if (!found) return children;
  const source = pictureAddress(session, { ...found });
  return (
    <Anchor title={found.path} onOpen={() => showFile(session, found.path, written.line)}>
      {picture === undefined || broken === source ? (
        children
      ) : (
        <img
          className="local-picture"
          src={source}
          alt={picture || found.path}
          decoding="async"
          onError={() => setBroken(source)}
        />
      )}
    </Anchor>
  );
}
