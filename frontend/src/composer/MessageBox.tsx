import { type KeyboardEvent, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";

import type { Settings } from "../api";
import { conversationIsCovered } from "../pane/uncover";
import { useNavigation } from "../navigation/navigation";
import { useSetting } from "../settings/setting";
import { Exact } from "../ui/Exact";
import { isComposing } from "../ui/keys";
import { attempt } from "../ui/toast";
import { pasteFiles } from "./attachments";
import { complete, triggerAt } from "./completion";
import { changeDraft } from "./drafts";
import { composerId } from "./focus";
import { useCompletions } from "./useCompletions";

interface MessageBoxProps {
  session: number;
  settings: Settings;
  text: string;
  placeholder: string;
  /** Enter was pressed, with Alt or without. */
  onEnter: (alt: boolean) => void;
}

/** The composer's text area, with its list of commands and files. */
export function MessageBox({ session, settings, text, placeholder, onEnter }: MessageBoxProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const [caret, setCaret] = useState<number | null>(null);
  const trigger = caret === null ? null : triggerAt(text, caret);

  const accept = (value: string) => {
    if (!trigger || caret === null) return;
    const completed = complete(text, caret, trigger, value);
    flushSync(() => {
      changeDraft(session, () => ({ text: completed.text }));
      setCaret(completed.caret);
    });
    box.current?.setSelectionRange(completed.caret, completed.caret);
  };
  const { options, active, handleKey } = useCompletions({ session, settings, trigger, onAccept: accept });

  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event.nativeEvent)) return;
    if (handleKey(event)) {
      event.preventDefault();
    } else if (event.key === "Enter" && !event.shiftKey) {
      event.preventDefault();
      // A key still held from answering an approval must not send the draft.
      if (!event.repeat) onEnter(event.altKey);
    } else if (event.key === "ArrowUp" && text === "" && session !== 0 && !event.repeat) {
      attempt(import("./recall").then(({ recall }) => recall(session)));
    }
  };

  const uncovered = useNavigation((state) => state.overlay === null);
  useEffect(() => {
    // Taking the focus would close Changes, which the dialog may just have opened.
    if (uncovered && !conversationIsCovered()) box.current?.focus();
  }, [uncovered]);
  useLayoutEffect(() => {
    if (box.current) fitToText(box.current);
  }, [text]);
  // Not in the layout effect, which runs before the page has its new size.
  const textSize = useSetting("textSize");
  useEffect(() => {
    if (box.current && textSize) fitToText(box.current);
  }, [textSize]);

  return (
    <>
      <textarea
        ref={box}
        id={composerId}
        rows={1}
        dir="auto"
        aria-label="Message"
        role={options.length > 0 ? "combobox" : undefined}
        aria-expanded={options.length > 0 || undefined}
        aria-autocomplete="list"
        aria-controls={options.length > 0 ? listId : undefined}
        aria-activedescendant={options.length > 0 ? `${listId}-${active}` : undefined}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          changeDraft(session, () => ({ text: target.value }));
          setCaret(target.selectionStart);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onBlur={() => setCaret(null)}
        onKeyDown={onKeyDown}
        onPaste={({ clipboardData }) => pasteFiles(session, clipboardData)}
      />
      {options.length > 0 && (
        <ul id={listId} className="popup completions" role="listbox" aria-label="Suggestions">
          {options.map((option, index) => (
            <li
              key={option.value}
              ref={index === active ? reveal : undefined}
              id={`${listId}-${index}`}
              className="option"
              role="option"
              aria-selected={index === active}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => accept(option.value)}
            >
              <code className="truncate">
                <Exact text={option.label} />
              </code>
              <span className="grow truncate detail">{option.detail}</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function reveal(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

function fitToText(box: HTMLTextAreaElement) {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}
