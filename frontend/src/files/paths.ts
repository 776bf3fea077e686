/** A path as it was written, and the line or the page that went with it. */
export interface Written {
  name: string;
  line: number;
}

const longestPath = 400;
const place = /(?::(\d+)(?:[:-]\d+)?|#(?:L|page=)(\d+)(?:C\d+)?(?:-L?\d+)?)$/;

function split(text: string): Written {
  const match = place.exec(text);
  return { name: text.slice(0, match?.index), line: Number(match?.[1] ?? match?.[2] ?? 0) };
}

/** Reads a code span, which may be anything. */
export function pathInCode(text: string): Written | null {
  if (text.length > longestPath) return null;
  const written = split(text);
  const likely = /[/\\]|\.\w{1,12}$|^[A-Z]\w*file$/.test(written.name) && !/[\n*?"<>|;=]|:\/\//.test(written.name);
  return likely ? written : null;
}

/** Reads the address of a link or a picture that does not lead to the web. */
export function pathInLink(address: string): Written | null {
  const local = address.replace(/^(file:\/\/(localhost)?(\/(?=[A-Z]:))?|sandbox:)/i, "");
  const { name, line } = split(local);
  if (local.length > longestPath || /^([a-z][\w+.-]+:|#|\/\/|$)/i.test(name)) return null;
  try {
    return { name: decodeURIComponent(name.replace(/#[^/.]*$/, "")), line };
  } catch {
    return { name, line };
  }
}

// With a folder and an ending, or with a line. It has no look-behind, which macOS 13 lacks at first.
const inProse =
  /(^|[\s(["'“])((?:[\w.~@+-]{0,80}\/){1,20}[\w.@+-]{1,80}\.\w{1,12}(?::\d+){0,2}|[\w.-]{1,80}\.[a-z]\w{0,11}(?::\d+){1,2})(?![\w/])/i;

/** Parts prose so that the last of every three pieces may be a path. */
export function splitAtPaths(text: string): string[] {
  return /\/|:\d/.test(text) ? text.split(inProse) : [text];
}
