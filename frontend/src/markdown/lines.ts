/** Code is highlighted and laid out about this much at a time, so that more of it costs only its last piece. */
export const pieceLength = 2000;

/** The end of the line that holds a position. */
export function lineEnd(code: string, at: number): number {
  return code.indexOf("\n", at) + 1 || code.length;
}

/** Cuts code into pieces of whole lines. */
export function piecesOf(code: string): string[] {
  const pieces = [];
  for (let at = 0; at < code.length;) pieces.push(code.slice(at, (at = lineEnd(code, at + pieceLength))));
  return pieces;
}
