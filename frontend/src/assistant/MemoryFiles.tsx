import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft, BookOpen, ChevronRight, SearchX } from "lucide-react";
import { useState } from "react";

import { IconButton } from "../ui/Button";
import { Input } from "../ui/Form";
import { Section } from "../ui/Section";
import { Empty, Loaded } from "../ui/States";
import { readings } from "./readings";

/** A memory file, with the lines to mark. */
interface Place {
  path: string;
  firstLine?: number;
  lastLine?: number;
}

interface ListProps {
  onOpen: (place: Place) => void;
}

export function MemoryFiles() {
  const [query, setQuery] = useState("");
  const [place, setPlace] = useState<Place | null>(null);
  const search = (text: string) => {
    setQuery(text);
    setPlace(null);
  };
  return (
    <Section
      title="Memory"
      description="Each task adds a line to its day’s file. The Assistant searches these, and MEMORY.md."
    >
      <Input
        label="Search the memory"
        placeholder="Search the memory…"
        maxLength={500}
        value={query}
        onChange={search}
      />
      {place ? (
        <Reader place={place} onBack={() => setPlace(null)} />
      ) : query.trim() ? (
        <Passages query={query.trim()} onOpen={setPlace} />
      ) : (
        <Days onOpen={setPlace} />
      )}
    </Section>
  );
}

function Days({ onOpen }: ListProps) {
  return (
    <Loaded query={useQuery(readings.days)}>
      {(days) => (
        <div className="card memory-list">
          {["MEMORY.md", ...days].map((path) => (
            <button key={path} type="button" className="row" onClick={() => onOpen({ path })}>
              <span className="grow item-title">{titleOf(path)}</span>
              <span className="detail">{path}</span>
              <ChevronRight className="chevron" />
            </button>
          ))}
          {days.length === 0 && (
            <Empty icon={BookOpen} title="No days yet">
              <p>The log begins with the first task.</p>
            </Empty>
          )}
        </div>
      )}
    </Loaded>
  );
}

function titleOf(path: string): string {
  const day = new Date(`${/\d{4}-\d\d-\d\d/.exec(path)?.[0]}T12:00`);
  if (!Number.isNaN(day.getTime())) return day.toLocaleDateString("en", { dateStyle: "full" });
  return path === "MEMORY.md" ? "Lasting facts" : path;
}

function Passages({ query, onOpen }: ListProps & { query: string }) {
  const passages = useQuery({ ...readings.passages(query), placeholderData: keepPreviousData });
  return (
    <Loaded query={passages} label="Searching…">
      {(found) =>
        found.length === 0 ? (
          <Empty icon={SearchX} title="Nothing in memory matches" />
        ) : (
          <div className="card memory-list">
            {found.map((passage, index) => (
              <button key={index} type="button" onClick={() => onOpen(passage)}>
                <p className="detail">
                  {passage.path}#L{passage.firstLine}-L{passage.lastLine}
                </p>
                <p className="passage">{passage.text.replace(/\n+/g, "\n")}</p>
              </button>
            ))}
          </div>
        )
      }
    </Loaded>
  );
}

const reveal = (mark: HTMLElement | null) => mark?.scrollIntoView({ block: "nearest" });

function Reader({ place: { path, firstLine = 1, lastLine = 0 }, onBack }: { place: Place; onBack: () => void }) {
  const file = useQuery(readings.memory(path));
  return (
    <div className="card">
      <div className="row">
        <IconButton icon={ArrowLeft} label="Back" autoFocus onClick={onBack} />
        <span className="item-title truncate">{path}</span>
      </div>
      <Loaded query={file}>
        {(text) => {
          const lines = text.match(/[^\n]*\n?/g) ?? [];
          return (
            <p className="passage selectable">
              {lines.slice(0, firstLine - 1).join("")}
              {lastLine > 0 && <mark ref={reveal}>{lines.slice(firstLine - 1, lastLine).join("")}</mark>}
              {lines.slice(lastLine).join("")}
            </p>
          );
        }}
      </Loaded>
    </div>
  );
}
