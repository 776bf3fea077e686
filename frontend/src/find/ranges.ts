/** The app's own words around a message, which Find does not count. */
const unsought = ".message-actions, .badge, .chip, .button, .diff-number, .diff-stat, .report > header > strong";
const blocks = "p, li, pre, div, td, th, figcaption, .step-line > *";

/** Where a pattern stands in what an element shows, also across its emphasis and colours. */
export function rangesIn(element: Element, pattern: RegExp): Range[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const pieces: { node: Node; start: number; end: number }[] = [];
  let [text, lastBlock]: [string, Element | null] = ["", null];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!node.parentElement || node.parentElement.closest(unsought)) continue;
    const block = node.parentElement.closest(blocks);
    if (lastBlock && (block !== lastBlock || node.previousSibling?.nodeName === "BR")) text += "\n";
    lastBlock = block;
    const start = text.length;
    text += node.nodeValue ?? "";
    pieces.push({ node, start, end: text.length });
  }

  let at = 0;
  const pointAt = (offset: number, isEnd: boolean): [Node, number] => {
    while (at < pieces.length - 1 && (pieces[at]?.end ?? 0) < offset + (isEnd ? 0 : 1)) at++;
    const piece = pieces[at];
    return piece ? [piece.node, Math.max(offset - piece.start, 0)] : [element, 0];
  };
  return Array.from(text.matchAll(pattern), (match) => {
    const range = new Range();
    range.setStart(...pointAt(match.index, false));
    range.setEnd(...pointAt(match.index + match[0].length, true));
    return range;
  });
}

/** The part of the transcript's top that the bar covers, in pixels. */
const underBar = 36;

/** Scrolls a range into sight, within a long output too, and says whether anything moved. */
export function scrollToRange(range: Range, transcript: HTMLElement): boolean {
  let moved = false;
  for (let box = range.startContainer.parentElement; box && transcript.contains(box); box = box.parentElement) {
    const { overflowX, overflowY } = getComputedStyle(box);
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    const [top, left] = [box.scrollTop, box.scrollLeft];
    const covered = box === transcript ? underBar : 0;
    if (/auto|scroll/.test(overflowY) && (inner.top < outer.top + covered || inner.bottom > outer.bottom))
      box.scrollTop += inner.top - outer.top - outer.height / 2;
    if (/auto|scroll/.test(overflowX) && (inner.left < outer.left || inner.right > outer.right))
      box.scrollLeft += inner.left - outer.left - outer.width / 4;
    moved ||= top !== box.scrollTop || left !== box.scrollLeft;
  }
  return moved;
}
