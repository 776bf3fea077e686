import "../phone/phone.css";
import "./browser.css";

import { Globe, Hand, Play, RotateCw, Unplug, X } from "lucide-react";
import { useCallback, useState } from "react";

import { type browser, Browsers } from "../api";
import { failureOf } from "../api/failure";
import { inputQueue } from "../phone/input";
import { Screen } from "../phone/Screen";
import { useLivePicture } from "../phone/useLiveScreen";
import { Button, IconButton } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Spinner } from "../ui/Spinner";
import { Empty, Loading } from "../ui/States";
import { attempt } from "../ui/toast";
import { AddressBar } from "./AddressBar";
import { joinScrolls } from "./input";
import { PageDialog } from "./PageDialog";
import { PagePad } from "./PagePad";
import { showBrowser } from "./panel";

interface BrowserPanelProps {
  session: number;
  state: browser.State;
  /** True while the session's agent is at work. */
  working: boolean;
  /** True while something lies over the panel. */
  covered: boolean;
}

type Send = (input: browser.Input) => void;

/** A session's browser, live, which a person can use. Give it its session as its key. */
export function BrowserPanel({ session, state, working, covered }: BrowserPanelProps) {
  const [problem, setProblem] = useState("");
  const [opening, setOpening] = useState(false);
  const [send] = useState(() =>
    inputQueue(
      (input: browser.Input) => {
        setProblem("");
        setOpening(input.kind === "open" || input.kind === "reload");
        return Browsers.Control(session, input).finally(() => setOpening(false));
      },
      (failure) => setProblem(failureOf(failure).message),
      joinScrolls,
    ),
  );
  const hold = (held: boolean) => attempt(Browsers.Hold(session, held));

  return (
    <aside className="phone-panel browser-panel" aria-label="Browser panel">
      <header className="row">
        <h2>Browser</h2>
        {state.loading && <Spinner />}
        {state.held && working && (
          <span className="badge" data-tone="warning" role="status">
            Paused
          </span>
        )}
        <span className="grow" />
        {working && state.running && (
          <Button
            variant={state.held ? "primary" : "plain"}
            icon={state.held ? Play : Hand}
            title={state.held ? "Hand the browser back to the agent" : "Make the agent wait, and use the page yourself"}
            onClick={() => hold(!state.held)}
          >
            {state.held ? "Resume" : "Take over"}
          </Button>
        )}
        <IconButton icon={X} label="Close the browser panel" onClick={() => showBrowser(session, false)} />
      </header>
      <AddressBar state={state} send={send} />
      {problem && <Callout level="error" message={problem} />}
      {state.dialog && <PageDialog key={state.dialog.message} dialog={state.dialog} send={send} />}
      {state.running && state.remark && (
        <p className="browser-remark detail selectable" role="status">
          {state.remark}
        </p>
      )}
      <div className="phone-stage">
        {state.running && state.address ? (
          <LivePage session={session} wanted={!covered} send={send} />
        ) : opening || state.loading ? (
          <Loading label="Opening the page…" />
        ) : state.address ? (
          <Empty icon={Unplug} title="The page is closed">
            <p>{state.remark}</p>
            <Button icon={RotateCw} onClick={() => send({ kind: "reload" })}>
              Open it again
            </Button>
          </Empty>
        ) : (
          <Empty icon={Globe} title="No page yet">
            <p>What the agent opens shows here. You can open a page too, for example to sign in.</p>
          </Empty>
        )}
      </div>
    </aside>
  );
}

function LivePage({ session, wanted, send }: { session: number; wanted: boolean; send: Send }) {
  const capture = useCallback(() => Browsers.Screenshot(session), [session]);
  const { source, error } = useLivePicture(`browser ${session}`, capture, wanted);
  if (error) {
    return (
      <Empty icon={Unplug} title="No picture">
        <p className="selectable">{failureOf(error).message}</p>
      </Empty>
    );
  }
  return source ? (
    <Screen source={source} label="The live page">
      <PagePad send={send} />
    </Screen>
  ) : (
    <Loading label="Reading the page…" />
  );
}
