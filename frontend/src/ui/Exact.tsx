// Controls, bidi overrides, zero-width characters and spaces that only look like one. Tab and newline show as they are.
const unseen = /((?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** Whether Exact would draw it as it is. */
export function isPlain(text: string): boolean {
  return !unseen.test(text);
}

/** Text that a person must be able to trust: a character that would hide, or reorder others, shows as its code. */
export function Exact({ text }: { text: string }) {
  return text.split(unseen).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <span key={index} className="unseen-character" title="An invisible character">
        U+{piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
      </span>
    ),
  );
}
