import type { Entry, Message } from ".";

/** What a message's author wrote, without attachments. */
export function textOf(message: Message): string {
  return message.parts
    .filter((part) => part.kind === "text" && part.text && !part.source)
    .map((part) => part.text)
    .join("\n");
}

/** The addresses of an entry's stored pictures. */
export function picturesOf({ session, message }: Entry): string[] {
  return message.parts.flatMap(({ image }) =>
    image?.file ? `/media/${session}/${encodeURIComponent(image.file)}` : [],
  );
}
