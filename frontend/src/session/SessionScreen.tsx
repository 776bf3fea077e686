import "./session.css";

import { useQuery } from "@tanstack/react-query";
import { useEffect, useLayoutEffect, useMemo, useRef } from "react";

import { type Outgoing, type Session, Sessions } from "../api";
import { queries } from "../api/queries";
import { deferred } from "../app/deferred";
import { ApprovalDock } from "../approvals/ApprovalDock";
import { ChatStarters } from "../assistant/ChatStarters";
import { BackgroundBar } from "../background/BackgroundBar";
import { BrowserButton } from "../browser/BrowserButton";
import { BrowserPanel } from "../browser/BrowserPanel";
import { useBrowser } from "../browser/panel";
import { Composer } from "../composer/Composer";
import { focusComposerAfter } from "../composer/focus";
import { QueueList } from "../composer/QueueList";
import { ModulePanel } from "../extensions/Surfaces";
import { PathsContext } from "../files/PathLink";
import { useShown } from "../files/shown";
import { GoalBar } from "../goals/GoalBar";
import { showPane, useNavigation } from "../navigation/navigation";
import { Pane } from "../pane/Pane";
import { uncoverConversation } from "../pane/uncover";
import { closePhonePanel, phoneOf, usePanelPhone } from "../phone/panel";
import { PhonePanel } from "../phone/PhonePanel";
import { EntriesInView } from "../phone/steps";
import { HeldBack } from "../spend/HeldBack";
import { TodoList } from "../todo/TodoList";
import { Transcript, type TranscriptHandle } from "../transcript/Transcript";
import { Button } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { LoadFailed, Loading } from "../ui/States";
import { attempt } from "../ui/toast";
import { useEscape } from "../ui/useEscape";
import { useWindowFocused } from "../ui/useWindowFocused";
import { WatchBar } from "../watches/WatchBar";
import { PlanBar } from "./PlanBar";
import { hasChanges, SessionHeader } from "./SessionHeader";
import { isAssistant, isOwnChat, isRunning, noChange } from "./state";
import { type Opened, useFeed } from "./useFeed";
import { usePanelFocus } from "./usePanelFocus";

const WorktreeBar = deferred(async () => (await import("../worktree/WorktreeBar")).WorktreeBar);

export function SessionScreen({ id }: { id: number }) {
  const jump = useNavigation((state) => state.jump);
  const { opened, error, retry } = useFeed(id, jump);
  const listed = useQuery(queries.sessions).data?.find((session) => session.id === id);
  if (error) return <LoadFailed error={error} retry={retry} />;
  // The composer is there before the transcript, so that no key press falls between two screens.
  const session = listed ?? opened?.feed.session;
  return session ? (
    <EntriesInView value={opened?.feed.page.entries}>
      <OpenSession session={session} opened={opened} />
    </EntriesInView>
  ) : (
    <Loading />
  );
}

function OpenSession({ session, opened }: { session: Session; opened: Opened | null }) {
  const { id, settings } = session;
  const running = isRunning(session);
  const paths = useMemo(() => ({ session: id }), [id]);
  // A session with no changes shows Files only for a path in one of its answers.
  const linked = useShown(id).target !== null;
  const pane = useNavigation(({ pane }) => (hasChanges(session) || (pane === "files" && linked) ? pane : null));
  const phone = usePanelPhone(session);
  const browser = useBrowser(session);
  const browserOpen = browser.wanted && !pane && !phone;
  const covered = useNavigation((state) => state.overlay !== null);
  const transcript = useRef<TranscriptHandle>(null);
  const stop = () => attempt(Sessions.Stop(id));
  useMarkRead(session);
  // A session or a message that was asked for must be seen.
  const jump = useNavigation((state) => state.jump);
  useLayoutEffect(uncoverConversation, [jump]);
  usePanelFocus(pane, browserOpen || phone !== "");
  useEscape(() => {
    if (pane) showPane(null);
    else if (running) stop();
  });

  const send = async (outgoing: Outgoing) => {
    const receipt = await Sessions.Send(id, outgoing);
    transcript.current?.showLatest();
    return receipt;
  };

  return (
    <main className="session">
      <SessionHeader session={session} phoneOpen={phone !== ""}>
        {browser.state && <BrowserButton session={session} state={browser.state} open={browserOpen} />}
      </SessionHeader>
      <p className="for-screen-readers" role="status">
        {running ? "The agent is at work." : session.state !== "held" && "The agent has finished."}
      </p>
      <div className="session-body">
        <div className="conversation" onFocus={uncoverConversation}>
          <PathsContext value={paths}>
            {opened ? <Transcript key={opened.key} ref={transcript} session={session} opened={opened} /> : <Loading />}
          </PathsContext>
          <div className="dock column">
            {session.state === "interrupted" && (
              <Callout level="warning" message="This session was interrupted before its work was done.">
                <Button onClick={() => attempt(focusComposerAfter(Sessions.Continue(id)))}>Continue</Button>
              </Callout>
            )}
            {settings.kind === "folder" && <TodoList session={id} running={running} />}
            {session.project && !session.bond && !running && <WorktreeBar session={session} />}
            <GoalBar session={id} />
            <WatchBar session={id} />
            <BackgroundBar session={id} />
            <HeldBack session={session} />
            {opened && <QueueList queue={opened.feed.queue} atLimit={session.state === "held"} />}
            {opened && <PlanBar session={session} last={opened.feed.page.entries.at(-1)} />}
            {opened && !running && isOwnChat(session) && <ChatStarters session={id} page={opened.feed.page} />}
            <ApprovalDock session={id} />
            <Composer
              session={id}
              settings={settings}
              placeholder={placeholderOf(session)}
              onConfigure={(change) => attempt(Sessions.Configure(id, { ...noChange, ...change }))}
              onSend={send}
              onStop={running ? stop : undefined}
            />
          </div>
        </div>
        {pane && <Pane session={session} name={pane} onSent={() => transcript.current?.showLatest()} />}
        {browser.state && browserOpen && (
          <BrowserPanel key={id} session={id} state={browser.state} working={running} covered={covered} />
        )}
        {phone && !pane && (
          <PhonePanel
            key={phone}
            serial={phone}
            session={phoneOf(session) ? opened : null}
            covered={covered}
            onClose={closePhonePanel}
          />
        )}
        <ModulePanel />
      </div>
    </main>
  );
}

function placeholderOf(session: Session): string {
  if (isAssistant(session)) return "Ask anything, or give the Assistant a task…";
  return isRunning(session) ? "Steer the work, or queue what comes next…" : "Reply…";
}

/** A session counts as read while it is in view in a focused window. Its notices do too, so a new state marks again. */
function useMarkRead({ id, unread, state }: Session) {
  const focused = useWindowFocused();
  useEffect(() => {
    // It fails for a session that is being deleted, and a mark left on is not worth a toast.
    if (focused) Sessions.MarkRead(id).catch(() => undefined);
  }, [id, focused, unread, state]);
}
