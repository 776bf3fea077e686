import { useQuery } from "@tanstack/react-query";

import { Assistant, type Page } from "../api";
import { fresh } from "../api/queries";
import { Starters } from "../composer/Starters";
import { metaOf } from "../transcript/rows";

/** Things to try, in a chat where nothing has been asked since the introductions or a fresh start. */
export function ChatStarters({ session, page }: { session: number; page: Page }) {
  const { entries } = page;
  const start = entries.findLastIndex((entry) => metaOf(entry).fresh ?? metaOf(entry).onboarding);
  const asked = entries.slice(start + 1).some(({ message }) => message.role === "user");
  const unused = !asked && !page.hasNewer && (start >= 0 || !page.hasOlder);
  // During the introductions, one would be taken for the person's name.
  const due = useQuery({ ...fresh(["onboarding", entries.length], () => Assistant.Onboarding()), enabled: unused });
  const offered = unused && (entries.length === 0 || due.data === false);
  return offered && <Starters session={session} kind="assistant" />;
}
