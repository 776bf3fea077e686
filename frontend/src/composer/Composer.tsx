import "./composer.css";

import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { useRef, useState } from "react";

import type { Settings } from "../api";
import { deferred } from "../app/deferred";
import { ModuleButtons, StatusLine } from "../extensions/Controls";
import { isAssistant } from "../session/state";
import { Button, IconButton } from "../ui/Button";
import { Callout } from "../ui/Callout";
import { Picture } from "../ui/Picture";
import { attachFiles, fileNameOf, useDroppedFiles } from "./attachments";
import { Choices } from "./Choices";
import { changeDraft, useDraft } from "./drafts";
import { focusComposer } from "./focus";
import { useMentionNotes } from "./mentions";
import { MessageBox } from "./MessageBox";
import { PictureNote } from "./PictureNote";
import { Refusal } from "./Refusal";
import { SandboxNote } from "./SandboxNote";
import { type Sender, useSend } from "./useSend";

const CardView = deferred(async () => (await import("../cards/CardView")).CardView);

interface ComposerProps {
  /** 0 for a session that has not started. */
  session: number;
  settings: Settings;
  placeholder: string;
  onConfigure: (change: Partial<Settings>) => void;
  onSend: Sender;
  /** Given while the session is running. */
  onStop?: () => void;
}

export function Composer({ session, settings, placeholder, onConfigure, onSend, onStop }: ComposerProps) {
  const draft = useDraft(session);
  const { notes, hasNews } = useMentionNotes(settings, draft.text);
  // A note that the person has not seen holds the message back once.
  const sender: Sender = hasNews ? async (outgoing) => ((await hasNews()) ? null : onSend(outgoing)) : onSend;
  const { send, sendable, sending, outcome, dismiss } = useSend(session, draft, sender);
  const running = onStop !== undefined;
  // The Assistant takes one message at a time.
  const steerable = running && !isAssistant({ settings });
  const [typed, setTyped] = useState(false);
  useDroppedFiles(session);

  const configure = (change: Partial<Settings>) => {
    if (outcome && "failure" in outcome) dismiss();
    onConfigure(change);
  };
  const submit = (steer: boolean) => {
    focusComposer();
    send(steer);
  };
  const dismissButton = <IconButton icon={X} label="Dismiss" onClick={dismiss} />;

  return (
    <div className="composer-area stack">
      {outcome && "failure" in outcome && (
        <Refusal failure={outcome.failure} session={session} settings={settings} onOutdated={dismiss}>
          {dismissButton}
        </Refusal>
      )}
      {outcome && "reply" in outcome && outcome.card && (
        <div className="composer-card">
          <CardView card={outcome.card} />
          {dismissButton}
        </div>
      )}
      {outcome && "reply" in outcome && !outcome.card && (
        <Callout level="info" message={outcome.reply}>
          {dismissButton}
        </Callout>
      )}
      <PictureNote
        settings={settings}
        text={draft.text}
        attached={draft.pictures.some((url) => fileNameOf(url) === null)}
      />
      {notes.length > 0 && <Callout level="warning" message={notes.join("\n")} />}
      <div className="composer" onInput={() => setTyped(true)}>
        <DraftPictures session={session} pictures={draft.pictures} />
        <MessageBox
          session={session}
          settings={settings}
          text={draft.text}
          placeholder={placeholder}
          onEnter={(alt) => submit(steerable && !alt)}
        />
        <div className="composer-tools">
          <AttachButton session={session} />
          <Choices settings={settings} onChange={configure} />
          <ModuleButtons kind="composerButton" />
          <div className="row composer-send">
            {running && sendable && !steerable && (
              <Button
                variant="primary"
                title="Send when this reply ends (Enter)"
                disabled={sending}
                onClick={() => submit(false)}
              >
                Queue
              </Button>
            )}
            {steerable && sendable && (
              <>
                <Button title="Send when this run ends (Alt+Enter)" disabled={sending} onClick={() => submit(false)}>
                  Queue
                </Button>
                <Button
                  variant="primary"
                  title="Send at the next pause (Enter)"
                  disabled={sending}
                  onClick={() => submit(true)}
                >
                  Steer
                </Button>
              </>
            )}
            {running ? (
              <IconButton className="stop" variant="plain" icon={Square} label="Stop" onClick={onStop} />
            ) : (
              <IconButton
                variant="primary"
                icon={ArrowUp}
                label="Send"
                busy={sending}
                disabled={!sendable}
                onClick={() => submit(false)}
              />
            )}
          </div>
        </div>
      </div>
      <StatusLine />
      {settings.kind === "folder" && settings.folder && (
        <SandboxNote folder={settings.folder} wanted={typed || running} />
      )}
    </div>
  );
}

function DraftPictures({ session, pictures }: { session: number; pictures: string[] }) {
  if (pictures.length === 0) return null;
  const remove = (picture: string) => changeDraft(session, () => ({ pictures: pictures.filter((p) => p !== picture) }));
  return (
    <ul className="draft-pictures">
      {pictures.map((url, index) => {
        const name = fileNameOf(url);
        return (
          <li key={index}>
            {name === null ? (
              <Picture source={url} label={`Picture ${index + 1}`} />
            ) : (
              <span className="draft-file" title={name}>
                <Paperclip />
                <span className="truncate">{name}</span>
              </span>
            )}
            <IconButton
              variant="plain"
              icon={X}
              label={`Remove ${name ?? `picture ${index + 1}`}`}
              onClick={() => remove(url)}
            />
          </li>
        );
      })}
    </ul>
  );
}

function AttachButton({ session }: { session: number }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attachFiles(session, target.files ?? []);
          // Or picking the same file again would be no change.
          target.value = "";
        }}
      />
    </>
  );
}
