// eslint-disable-next-line no-control-regex -- Escape sequences are what it is for.
const escapeSequence = /\x1b\[[0-?]*[ -/]*[@-~]/g;

/** A command's output as a terminal would leave it: no colour codes, and a redrawn line only in its last state. */
export function plainOutput(output: string): string {
  const lines = output.replace(escapeSequence, "").split("\n");
  return lines
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .trimEnd();
}
