// Finds what a person would click, by its label or by "css=SELECTOR", and returns its centre once nothing covers it.
(target) => {
  const controls =
    'button, a, input, textarea, select, summary, label, [role=button], [role^=menuitem], [role=option], [role=tab], [role=radio], [role=checkbox], [role=switch]';
  const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
  const names = (element) =>
    [element.ariaLabel, element.innerText, element.placeholder, element.title].map(tidy).filter(Boolean);
  const bySelector = target.startsWith('css=');
  const usable = [...document.querySelectorAll(bySelector ? target.slice(4) : controls)].filter(
    (element) => element.getClientRects().length > 0 && !element.disabled,
  );
  const named = (matches) => usable.filter((element) => names(element).some(matches));
  const exact = bySelector ? usable : named((name) => name === target);
  const partial = bySelector ? [] : named((name) => name.includes(target));
  for (const element of [...exact, ...partial]) {
    element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    const box = element.getBoundingClientRect();
    const [x, y] = [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    if (element.contains(document.elementFromPoint(x, y))) return { x, y, pageHeight: innerHeight };
  }
  return null;
}
