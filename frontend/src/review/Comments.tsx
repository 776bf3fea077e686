import { useMutation } from "@tanstack/react-query";
import { MessageSquare, Trash2 } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef } from "react";

import type { review } from "../api";
import { focusComposer } from "../composer/focus";
import { FilePath } from "../pane/FilePath";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Exact } from "../ui/Exact";
import { plural } from "../ui/format";
import { isComposing } from "../ui/keys";
import { editComment, isWritten, justAdded, sendComments, useDraft } from "./draft";

interface CommentProps {
  session: number;
  comment: review.Comment;
  /** Its line is not in view, so it says what that was. */
  adrift?: boolean;
}

/** A comment is kept as it is typed, so there is nothing to confirm. */
export function CommentBox({ session, comment, adrift }: CommentProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "0";
    box.current.style.height = `${box.current.scrollHeight + 2}px`;
  }, [comment.text]);
  useEffect(() => {
    if (justAdded.delete(comment.id)) box.current?.focus();
  }, [comment.id]);

  const leave = (remove: boolean) => {
    const pane = box.current?.closest(".pane");
    (pane?.querySelector<HTMLElement>(".diffs") ?? pane?.querySelector<HTMLElement>(".pane-close"))?.focus();
    if (remove) editComment(session, comment.id, null);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const done = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
    if (!done || isComposing(event.nativeEvent)) return;
    event.preventDefault();
    leave(!isWritten(comment));
  };
  return (
    <div className="comment">
      {adrift && (
        <div className="comment-place row detail">
          <FilePath path={`${comment.path}:${comment.line}`} />
          <code className="grow truncate">
            <Exact text={comment.quote.trim().slice(0, 200)} />
          </code>
        </div>
      )}
      <textarea
        ref={box}
        className="input"
        rows={1}
        aria-label={`Your comment on line ${comment.line}`}
        placeholder="What should change here?"
        value={comment.text}
        onChange={(event) => editComment(session, comment.id, event.target.value)}
        onKeyDown={onKeyDown}
      />
      <IconButton icon={Trash2} label="Delete this comment" onClick={() => leave(true)} />
    </div>
  );
}

export function SendBar({ session, onSent }: { session: number; onSent: () => void }) {
  const count = useDraft(session, ({ comments }) => comments.filter(isWritten).length);
  const send = useMutation({
    mutationFn: () => sendComments(session),
    onSuccess() {
      onSent();
      focusComposer();
    },
  });
  if (count === 0) return null;
  return (
    <footer className="review-footer stack">
      <Problem error={send.error} />
      <div className="row">
        <MessageSquare className="muted" />
        <span className="grow truncate detail">Comments go to the agent as one message.</span>
        <Button variant="primary" busy={send.isPending} onClick={() => send.mutate()}>
          Send {plural(count, "comment")}
        </Button>
      </div>
    </footer>
  );
}
