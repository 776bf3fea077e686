import { showChanges } from "../navigation/navigation";

/** Closes the Changes panel if it lies over the conversation, as its style sheet has it in a narrow window. */
export function uncoverConversation() {
  const panel = document.querySelector(".changes");
  if (panel && getComputedStyle(panel).position === "absolute") showChanges(false);
}
