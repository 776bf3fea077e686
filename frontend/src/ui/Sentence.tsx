/** One of the backend's sentences, with what it puts in backticks set as code. */
export function Sentence({ text }: { text: string }) {
  return text.split(/`([^`\n]+)`/).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <code key={index} className="inline-code">
        {piece}
      </code>
    ),
  );
}
