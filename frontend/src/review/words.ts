import type { Stretch } from "../pane/Code";

/** The most pairs of words that are compared. Past it, all between the first difference and the last is marked. */
const mostPairs = 40_000;
const word = /[\p{L}\p{N}\p{M}_]+|\s+|./gsu;

/** The words that differ between two versions of a line, on each side. Lines with little in common have none. */
export function changedWords(before: string, after: string): [Stretch[], Stretch[]] {
  // A huge line is first cut down by its characters, which is quicker.
  let [head, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  if (before.length + after.length > 4000) {
    while (head < shorter && before[head] === after[head]) head++;
    while (tail < shorter - head && before.at(-tail - 1) === after.at(-tail - 1)) tail++;
  }
  const middles = [before, after].map((text) => text.slice(head, text.length - tail));
  const [old = [], fresh = []] = middles.map((text): string[] =>
    text.length > 4000 ? [text] : (text.match(word) ?? []),
  );
  const [keptOld, keptFresh] = common(old, fresh);
  const shared = old.filter((_, index) => keptOld.has(index)).join("");
  if (3 * (head + tail + shared.trim().length) < Math.min(before.trim().length, after.trim().length)) return [[], []];
  return [stretches(old, keptOld, head), stretches(fresh, keptFresh, head)];
}

/** The places, in each list, of a longest sequence of words that both have. */
function common(a: string[], b: string[]): [Set<number>, Set<number>] {
  const [inA, inB] = [new Set<number>(), new Set<number>()];
  const keep = (i: number, j: number) => [inA.add(i), inB.add(j)];
  let [start, endA, endB] = [0, a.length, b.length];
  for (; start < endA && start < endB && a[start] === b[start]; start++) keep(start, start);
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) keep(--endA, --endB);
  const width = endB - start + 1;
  if ((endA - start) * width > mostPairs) return [inA, inB];

  const lengths = new Uint16Array((endA - start + 1) * width);
  const from = (i: number, j: number) => lengths[(i - start) * width + j - start] ?? 0;
  for (let i = endA - 1; i >= start; i--) {
    for (let j = endB - 1; j >= start; j--) {
      lengths[(i - start) * width + j - start] =
        a[i] === b[j] ? from(i + 1, j + 1) + 1 : Math.max(from(i + 1, j), from(i, j + 1));
    }
  }
  for (let [i, j] = [start, start]; i < endA && j < endB;) {
    if (a[i] === b[j]) keep(i++, j++);
    else if (from(i + 1, j) >= from(i, j + 1)) i++;
    else j++;
  }
  return [inA, inB];
}

function stretches(words: string[], kept: Set<number>, at: number): Stretch[] {
  const all: Stretch[] = [];
  words.forEach((each, index) => {
    const last = all.at(-1);
    // A space between two changed words is marked with them.
    const joins = last && (last[1] === at || (last[1] === at - 1 && words[index - 1] === " "));
    if (!kept.has(index) && joins) last[1] = at + each.length;
    else if (!kept.has(index)) all.push([at, at + each.length]);
    at += each.length;
  });
  return all;
}
