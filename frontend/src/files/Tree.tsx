import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, File, FolderOpen } from "lucide-react";
import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { VirtualizerHandle } from "virtua";

import type { files } from "../api";
import { failureOf } from "../api/failure";
import { RowList } from "../pane/RowList";
import { Exact } from "../ui/Exact";
import { Empty } from "../ui/States";
import { listing } from "./readings";
import { changeShown, showFile, useShown } from "./shown";

interface Entry {
  dir: string;
  /** A folder's ends in a slash. */
  name: string;
  depth: number;
  place: number;
  among: number;
  /** It is no file, but says something of its folder. */
  remark?: boolean;
}

const parentOf = (path: string) => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);

export function Tree({ session }: { session: number }) {
  const { open, target } = useShown(session);
  const dirs = useMemo(() => {
    const inSight = (dir: string): boolean => dir === "" || (open.has(dir) && inSight(parentOf(dir)));
    return ["", ...open].filter(inSight);
  }, [open]);
  const contents = useQueries({
    queries: dirs.map((dir) => listing(session, dir)),
    combine: useCallback(
      (results: UseQueryResult<files.Listing>[]) =>
        results.map(({ data, error }) => (error ? failureOf(error).message : data)),
      [],
    ),
  });
  const rows = useMemo(() => flatten(new Map(dirs.map((dir, index) => [dir, contents[index]]))), [dirs, contents]);

  const list = useRef<VirtualizerHandle>(null);
  // By path, since rows come and go above it.
  const [at, setAt] = useState<{ path: string; since: unknown }>();
  const wanted = at?.since === target ? at.path : (target?.path ?? "");
  const cursor = useMemo(() => {
    const dir = parentOf(wanted);
    return rows.findIndex((row) => row.dir === dir && dir + row.name === wanted);
  }, [rows, wanted]);
  const moveTo = (path: string) => setAt({ path, since: target });
  const revealed = useRef<unknown>(null);
  useEffect(() => {
    if (cursor < 0 || revealed.current === target) return;
    revealed.current = target;
    list.current?.scrollToIndex(cursor, { align: "nearest" });
  }, [cursor, target]);

  const choose = ({ dir, name, remark }: Entry) => {
    const path = dir + name;
    if (remark) return;
    moveTo(path);
    if (!name.endsWith("/")) showFile(session, path);
    else
      changeShown(session, () => ({
        open: new Set(open.has(path) ? [...open].filter((each) => each !== path) : [...open, path]),
      }));
  };
  const onKey = (key: string, row: Entry) => {
    const unfolded = open.has(row.dir + row.name);
    if (key === "Enter" || key === " " || key === (unfolded ? "ArrowLeft" : row.name.endsWith("/") && "ArrowRight")) {
      choose(row);
    } else if (key === "ArrowLeft" && row.dir) {
      moveTo(row.dir);
      revealed.current = undefined;
    } else return false;
    return true;
  };

  if (contents[0] && rows.length === 0) return <Empty icon={FolderOpen} title="This folder is empty" />;
  if (rows.length === 0) return null;
  return (
    <RowList
      role="tree"
      aria-label="Files of the folder"
      list={list}
      rows={rows}
      rowHeight={26}
      cursor={Math.max(cursor, 0)}
      onCursor={(index) => moveTo(`${rows[index]?.dir ?? ""}${rows[index]?.name ?? ""}`)}
      onKey={onKey}
    >
      {(row, _, marks) => {
        const [path, isFolder] = [row.dir + row.name, row.name.endsWith("/")];
        const Icon = !isFolder ? File : open.has(path) ? ChevronDown : ChevronRight;
        return (
          <div
            key={path}
            {...marks}
            className="entry row"
            role="treeitem"
            title={row.name}
            aria-level={row.depth + 1}
            aria-posinset={row.place}
            aria-setsize={row.among}
            aria-expanded={isFolder ? open.has(path) : undefined}
            aria-selected={path === target?.path}
            style={{ paddingLeft: `min(${12 + 14 * row.depth}px, 60%)` }}
            onClick={() => choose(row)}
          >
            {!row.remark && <Icon />}
            <span className={row.remark ? "truncate detail" : "truncate"}>
              <Exact text={isFolder ? row.name.slice(0, -1) : row.name} />
            </span>
          </div>
        );
      }}
    </RowList>
  );
}

/** Each folder has its listing, or why that failed, or nothing yet. */
function flatten(contents: Map<string, files.Listing | string | undefined>): Entry[] {
  const rows: Entry[] = [];
  const add = (dir: string, depth: number) => {
    const content = contents.get(dir);
    const remark = (name: string) => rows.push({ dir, name, depth, place: 1, among: 1, remark: true });
    if (typeof content === "string") remark(content);
    if (typeof content !== "object") return;
    content.names.forEach((name, index) => {
      rows.push({ dir, name, depth, place: index + 1, among: content.names.length });
      if (name.endsWith("/")) add(dir + name, depth + 1);
    });
    if (content.more > 0) remark(`and ${content.more.toLocaleString("en")} more`);
  };
  add("", 0);
  return rows;
}
