import { Button } from "../ui/Button";
import { changeDraft, useDraft } from "./drafts";
import { focusComposer } from "./focus";

const starters = {
  folder: ["Explain what is in this folder", "Find the files that changed this week", "Suggest how to tidy it up"],
  task: ["Turn on dark mode", "Set an alarm for 7:30", "Tell me how full the battery is"],
  assistant: ["What can you do?", "Turn on dark mode on my phone", "Remind me to stretch every day at 15:00"],
};

/** Things to try. One goes into the composer unsent, and they are offered only while that is empty. */
export function Starters({ session, kind }: { session: number; kind: keyof typeof starters }) {
  if (useDraft(session).text) return null;
  const choose = (text: string) => {
    changeDraft(session, () => ({ text }));
    focusComposer();
  };
  return (
    <div className="row starters" role="group" aria-label="Things to try">
      {starters[kind].map((text) => (
        <Button key={text} onClick={() => choose(text)}>
          {text}
        </Button>
      ))}
    </div>
  );
}
