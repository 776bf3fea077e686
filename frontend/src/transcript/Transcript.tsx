import "./transcript.css";

import { ArrowDown, MessageSquare } from "lucide-react";
import { type Ref, useEffect, useImperativeHandle, useMemo, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";

import type { Session } from "../api";
import { deferred } from "../app/deferred";
import { useFinding } from "../find/useFinding";
import { type Scroller, ScrollerContext } from "../markdown/room";
import { openSession } from "../navigation/navigation";
import { isRunning } from "../session/state";
import type { Opened } from "../session/useFeed";
import { Button } from "../ui/Button";
import { Empty } from "../ui/States";
import { Activity } from "./Activity";
import { type Folds, FoldsContext } from "./folds";
import { buildRows, holdsEntry, withLive } from "./rows";
import { RowView } from "./RowView";
import { useFollow } from "./useFollow";
import { usePaging } from "./usePaging";

export interface TranscriptHandle {
  showLatest: () => void;
}

const FindBar = deferred(async () => (await import("../find/FindBar")).FindBar);

/** The height of .transcript-edge, which stands above the rows. */
const edgeHeight = 36;
/** How near an end of the loaded rows the next page is fetched, in pixels. */
const lookAhead = 600;

export function Transcript({ session, opened, ref }: { session: Session; opened: Opened; ref: Ref<TranscriptHandle> }) {
  const { around } = opened;
  const { page, live } = opened.feed;
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { atBottom, follow, release } = useFollow(scroller, around === 0, !page.hasNewer);
  const { prepended, loadOlder, loadNewer } = usePaging(opened);
  const { folds, reveal } = useFolds(release);
  const { asked, close } = useFinding(scroller);
  const [scrolling] = useState<Scroller>(() => ({ element: scroller, heights: new Map() }));

  const stored = useMemo(() => buildRows(page.entries), [page.entries]);
  const rows = page.hasNewer ? stored : withLive(stored, page.entries.at(-1), live);
  const running = isRunning(session) && !page.hasNewer;

  const [target] = useState(() => stored.findIndex((row) => holdsEntry(row, around)));
  useEffect(() => {
    if (target >= 0) list.current?.scrollToIndex(target, { align: "start", offset: -2 * edgeHeight });
  }, [target]);

  const showLatest = () => (page.hasNewer ? openSession(session.id) : follow());
  useImperativeHandle(ref, () => ({ showLatest }));

  const loadNearby = () => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    if (scrollTop < lookAhead) loadOlder();
    if (scrollHeight - scrollTop - clientHeight < lookAhead) loadNewer();
  };

  return (
    <div className="transcript-frame">
      {asked > 0 && (
        <FindBar
          asked={asked}
          opened={opened}
          rows={stored}
          view={{ scroller, list, reveal, release }}
          onClose={close}
        />
      )}
      <div ref={scroller} className="transcript" role="region" aria-label="Transcript" tabIndex={0}>
        <div>
          <PageEdge label="Show earlier messages" shown={page.hasOlder} onClick={loadOlder} />
          <FoldsContext value={folds}>
            <ScrollerContext value={scrolling}>
              <Virtualizer
                ref={list}
                data={rows}
                scrollRef={scroller}
                startMargin={edgeHeight}
                shift={prepended}
                onScrollEnd={loadNearby}
              >
                {(row, index) => {
                  const last = index === rows.length - 1 && !page.hasNewer;
                  return (
                    <RowView
                      key={row.key}
                      row={row}
                      found={holdsEntry(row, around) ? around : 0}
                      live={last && running ? live : null}
                      stalled={last && !running}
                    />
                  );
                }}
              </Virtualizer>
            </ScrollerContext>
          </FoldsContext>
          {rows.length === 0 && !running && <Empty icon={MessageSquare} title="No messages yet" />}
          {running ? (
            <Activity session={session} live={live} />
          ) : (
            <PageEdge label="Show later messages" shown={page.hasNewer} onClick={loadNewer} />
          )}
        </div>
      </div>
      {(!atBottom || page.hasNewer) && (
        <Button className="to-latest" icon={ArrowDown} onClick={showLatest}>
          Latest
        </Button>
      )}
    </div>
  );
}

/** Scrolling loads pages by itself. The button is for a page that folds into too little to scroll. */
function PageEdge({ label, shown, onClick }: { label: string; shown: boolean; onClick: () => void }) {
  return (
    <div className="transcript-edge">
      {shown && (
        <Button variant="quiet" onClick={onClick}>
          {label}
        </Button>
      )}
    </div>
  );
}

/** onUnfold lets the transcript stop following, which would scroll away what was just opened. */
function useFolds(onUnfold: () => void) {
  const [chosen, setChosen] = useState<Folds["chosen"]>(new Map());
  // What is open only because it holds the match that Find is at.
  const [revealed, reveal] = useState<string[]>([]);
  const folds = useMemo((): Folds => {
    const choose = (key: string, open: boolean) => {
      if (open) onUnfold();
      setChosen(new Map(chosen).set(key, open));
      reveal(revealed.filter((each) => each !== key));
    };
    return { chosen: new Map([...chosen, ...revealed.map((key) => [key, true] as const)]), choose };
  }, [chosen, revealed, onUnfold]);
  return { folds, reveal };
}
