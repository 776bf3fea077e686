import { showChanges, useNavigation } from "../navigation/navigation";

/** Whether the Changes panel lies over the conversation, as its style sheet has it in a narrow window. */
export function conversationIsCovered(): boolean {
  const panel = useNavigation.getState().changesOpen && document.querySelector(".changes");
  return panel ? getComputedStyle(panel).position === "absolute" : false;
}

export function uncoverConversation() {
  if (conversationIsCovered()) showChanges(false);
}
