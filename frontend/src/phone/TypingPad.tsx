import type { ComponentProps } from "react";

/** Lies unseen over a picture. It is a text box, always empty, so that pasting, dead keys and input methods work. */
export function TypingPad({ onText, ...props }: ComponentProps<"textarea"> & { onText: (text: string) => void }) {
  const sendTyped = (box: HTMLTextAreaElement) => {
    if (box.value) onText(box.value);
    box.value = "";
  };
  return (
    <textarea
      className="touchpad"
      autoComplete="off"
      autoCorrect="off"
      autoCapitalize="off"
      spellCheck={false}
      onInput={({ nativeEvent, currentTarget }) => {
        if (!nativeEvent.isComposing) sendTyped(currentTarget);
      }}
      onCompositionEnd={({ currentTarget }) => sendTyped(currentTarget)}
      {...props}
    />
  );
}
