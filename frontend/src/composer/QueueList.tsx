import { X } from "lucide-react";

import { type Queue, type Queued, Sessions } from "../api";
import { Button, IconButton } from "../ui/Button";
import { attempt } from "../ui/toast";

function timing({ held, steer }: Queued): string {
  if (held) return "Held";
  return steer ? "At the next pause" : "After this run";
}

/** The messages that were sent and are not delivered yet. */
export function QueueList({ queue: { session, messages } }: { queue: Queue }) {
  if (messages.length === 0) return null;
  const firstHeld = messages.find((message) => message.held);
  return (
    <ul className="queue" aria-label="Queued messages">
      {messages.map((message) => (
        <li key={message.id} className="row">
          <span className="badge" data-tone={message.held ? "warning" : "info"}>
            {timing(message)}
          </span>
          <span className="grow truncate">{message.text || "Picture"}</span>
          {message === firstHeld && <Button onClick={() => attempt(Sessions.Continue(session))}>Continue</Button>}
          <IconButton
            icon={X}
            label="Remove from the queue"
            onClick={() => attempt(Sessions.Unqueue(session, message.id))}
          />
        </li>
      ))}
    </ul>
  );
}
