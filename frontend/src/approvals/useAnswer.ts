import { useEffect, useState } from "react";

import { type Answer, Approvals } from "../api";
import { focusComposerAfter } from "../composer/focus";

/** A card takes no answer at first, so that a click or key meant for the one before cannot decide it unread. */
const armingDelay = 600;

/** Answers an approval. It is no mutation, since the query cache would keep a secret among its variables. */
export function useAnswer(id: string) {
  const [closed, setClosed] = useState(true);
  const [error, setError] = useState<unknown>(null);
  useEffect(() => {
    const timer = setTimeout(setClosed, armingDelay, false);
    return () => clearTimeout(timer);
  }, []);

  const send = (answer: Partial<Answer>) => {
    setClosed(true);
    const answering = Approvals.Answer(id, { allow: true, scope: "", note: "", ...answer });
    focusComposerAfter(answering).catch((failure: unknown) => {
      setError(failure);
      setClosed(false);
    });
  };
  return { closed, error, setError, send };
}
