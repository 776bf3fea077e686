import { showPane, useNavigation } from "../navigation/navigation";

/** Whether the pane lies over the conversation, as its style sheet has it in a narrow window. */
export function conversationIsCovered(): boolean {
  const pane = useNavigation.getState().pane && document.querySelector(".pane");
  return pane ? getComputedStyle(pane).position === "absolute" : false;
}

export function uncoverConversation() {
  if (conversationIsCovered()) showPane(null);
}
