import "./find.css";

import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type KeyboardEvent, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";

import type { Opened } from "../session/useFeed";
import type { Row } from "../transcript/rows";
import { IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Input } from "../ui/Form";
import { isComposing } from "../ui/keys";
import { findMatches, type Match, mostMatches, passagesOf } from "./matches";
import { type FindView, useShowMatch } from "./useShowMatch";
import { useWholeTranscript } from "./useWholeTranscript";

interface FindBarProps {
  /** Grows with each Ctrl+F. */
  asked: number;
  opened: Opened;
  rows: Row[];
  view: FindView;
  onClose: () => void;
}

const longestQuery = 300;

export function FindBar({ asked, opened, rows, view, onClose }: FindBarProps) {
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const query = useDeferredValue(typed);
  const { whole, error } = useWholeTranscript(opened);
  const passages = useMemo(() => passagesOf(rows), [rows]);
  const matches = useMemo(() => findMatches(passages, query), [passages, query]);

  // Kept by its place, so that it stays the same match while messages arrive.
  const [chosen, choose] = useState<{ query: string; match: Match } | null>(null);
  const kept = matches.findIndex(
    ({ passage, nth }) =>
      query === chosen?.query && passage.key === chosen.match.passage.key && nth === chosen.match.nth,
  );
  const at = Math.max(kept, 0);
  const current = matches[at];
  if (current && kept < 0) choose({ query, match: current });
  useShowMatch(view, query, current);

  useEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [asked]);

  const move = (by: number) => {
    const match = matches.at((at + by) % matches.length);
    if (match) choose({ query, match });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { Enter: event.shiftKey ? -1 : 1, ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!by || isComposing(event.nativeEvent)) return;
    event.preventDefault();
    move(by);
  };

  const more = !whole || matches.length === mostMatches ? "+" : "";
  const none = whole ? "No matches" : error ? "" : "Searching…";
  return (
    <div className="find-bar" role="search">
      <div className="row">
        <Input
          ref={input}
          label="Find in this session"
          placeholder="Find in this session"
          maxLength={longestQuery}
          value={typed}
          onChange={setTyped}
          onKeyDown={onKeyDown}
        />
        <output className="detail">{current ? `${at + 1} of ${matches.length}${more}` : query.trim() && none}</output>
        <IconButton icon={ChevronUp} label="Earlier match" repeats onClick={() => move(1)} />
        <IconButton icon={ChevronDown} label="Later match" repeats onClick={() => move(-1)} />
        <IconButton icon={X} label="Close Find" onClick={onClose} />
      </div>
      <Problem error={error} />
    </div>
  );
}
