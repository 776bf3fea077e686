import "./messages.css";

import {
  Bot,
  CalendarClock,
  ChevronRight,
  GitFork,
  GitPullRequest,
  HeartPulse,
  Link,
  type LucideIcon,
  Paperclip,
  Puzzle,
  Sparkles,
  Target,
  User,
} from "lucide-react";
import { memo } from "react";

import { type Entry, type Live, Sessions } from "../api";
import { picturesOf, textOf } from "../api/message";
import { SkipOnboarding } from "../assistant/SkipOnboarding";
import { CardView } from "../cards/CardView";
import { ReplyActions } from "../extensions/Controls";
import { Markdown } from "../markdown/Markdown";
import { FixButton } from "../navigation/FixButton";
import { fork } from "../session/actions";
import { isAssistant, useSession } from "../session/state";
import { usePayer } from "../spend/readings";
import { Button, IconButton } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { CopyButton } from "../ui/CopyButton";
import { Exact } from "../ui/Exact";
import { formatTime } from "../ui/format";
import { Picture } from "../ui/Picture";
import { attempt } from "../ui/toast";
import { BroughtFiles } from "./BroughtFiles";
import { useFold } from "./folds";
import { ReportView } from "./ReportView";
import { metaOf, type Row } from "./rows";
import { News } from "./News";
import { Timeline } from "./Timeline";

interface RowProps {
  row: Row;
  /** The entry in this row that a search led to, or 0. */
  found: number;
  /** The progress of the run, when this is the row that it is at. */
  live: Live | null;
  /** This is the last row, and nothing is running. */
  stalled: boolean;
}

export const RowView = memo(function RowView({ row, found, live, stalled }: RowProps) {
  return (
    <div className="column transcript-row" data-kind={row.kind} data-key={row.key} aria-current={found !== 0}>
      {row.kind === "user" && <UserMessage entry={row.entry} />}
      {row.kind === "answer" && <Answer text={row.text} entry={row.entry} />}
      {row.kind === "answer" && row.entry && stalled && metaOf(row.entry).onboarding !== undefined && (
        <SkipOnboarding session={row.entry.session} />
      )}
      {row.kind === "card" && <CardView card={row.card} />}
      {row.kind === "report" && <ReportView entry={row.entry} report={row.report} task={row.task} />}
      {row.kind === "timeline" && <Timeline id={row.key} steps={row.steps} found={found} live={live} />}
      {row.kind === "note" && <Note entry={row.entry} canContinue={stalled} />}
      {row.kind === "summary" && <Summary entry={row.entry} found={found !== 0} />}
    </div>
  );
});

const linkedMessage = /<linked-session-message>\n(.*)\n<\/linked-session-message>$/s;

const vias: Record<string, { label: string; icon: LucideIcon; news?: true }> = {
  schedule: { label: "Scheduled", icon: CalendarClock },
  heartbeat: { label: "Heartbeat", icon: HeartPulse },
  until: { label: "Done when", icon: Target, news: true },
  watch: { label: "From a GitHub watch", icon: GitPullRequest, news: true },
  hook: { label: "From an extension", icon: Puzzle },
  parent: { label: "From the agent that started it", icon: Bot },
  link: { label: "From a linked session", icon: Link },
  agent: { label: "From the Assistant", icon: Sparkles },
  mcp: { label: "From another agent, over MCP", icon: Bot },
};

function UserMessage({ entry }: { entry: Entry }) {
  const via = vias[entry.message.via ?? ""];
  const written = textOf(entry.message);
  if (via?.news) return <News label={via.label} icon={via.icon} text={written} />;
  // The words around a linked session's message are for the model.
  const text = (entry.message.via === "link" && linkedMessage.exec(written)?.[1]) || written;
  const sources = entry.message.parts.flatMap((part) => part.source ?? []);
  const { sender = "owner" } = entry.message;
  const own = sender === "owner";
  return (
    <article className="message user-message" aria-label={own ? "Your message" : "A guest’s message"}>
      <div className="attachments">
        {!own && <Guest id={sender} />}
        {via && (
          <span className="chip">
            <via.icon />
            {via.label}
          </span>
        )}
        {picturesOf(entry).map((source, index) => (
          <Picture key={index} source={source} label="Attached picture" />
        ))}
        {sources.map((source) => (
          <span key={source} className="chip">
            <Paperclip />
            <span className="truncate">
              <Exact text={source} />
            </span>
          </span>
        ))}
      </div>
      <div className="bubble-line">
        {" "}
        {text && (
          <p className="bubble selectable" dir="auto">
            {text}
          </p>
        )}
        <MessageActions entry={entry} text={text} />
      </div>
    </article>
  );
}

function Guest({ id }: { id: string }) {
  return (
    <span className="chip">
      <User />
      {usePayer(id)?.name ?? "A guest"}
    </span>
  );
}

function Answer({ text, entry }: { text: string; entry: Entry | null }) {
  // A remark on the way to more calls needs no buttons.
  const endsTurn = entry !== null && !entry.message.parts.some((part) => part.call);
  return (
    <article className="message" aria-label="Answer" aria-busy={!entry}>
      <Markdown text={text} streaming={!entry} />
      {entry && <BroughtFiles entry={entry} />}
      {endsTurn && <MessageActions entry={entry} text={text} />}
    </article>
  );
}

function MessageActions({ entry, text }: { entry: Entry; text: string }) {
  const session = useSession(entry.session);
  return (
    <div className="message-actions">
      <time title={entry.message.model}>{formatTime(entry.createdAt)}</time>
      <CopyButton text={text} label="Copy message" />
      {!(session && isAssistant(session)) && (
        <IconButton icon={GitFork} label="Fork from here" onClick={() => fork(entry.session, entry.id)} />
      )}
      {entry.message.role === "assistant" && <ReplyActions entry={entry} text={text} />}
    </div>
  );
}

function Note({ entry, canContinue }: { entry: Entry; canContinue: boolean }) {
  const { fault } = entry.message;
  const text = textOf(entry.message);
  if (!fault) return <p className="divider selectable">{text}</p>;
  return (
    <Callout level="error" message={text}>
      {canContinue && (
        <>
          <FixButton kind={fault} />
          <Button onClick={() => attempt(Sessions.Continue(entry.session))}>
            {fault === "refused" ? "Retry" : "Continue"}
          </Button>
        </>
      )}
    </Callout>
  );
}

function Summary({ entry, found }: { entry: Entry; found: boolean }) {
  const [open, toggle] = useFold(`${entry.id}`, found);
  if (metaOf(entry).fresh) return <p className="divider">A fresh start</p>;
  return (
    <div className="stack">
      <button type="button" className="divider" aria-expanded={open} onClick={toggle}>
        Earlier turns were summarised
        <ChevronRight className="chevron" />
      </button>
      {open && (
        <div className="aside-text">
          <Markdown text={textOf(entry.message)} />
        </div>
      )}
    </div>
  );
}
