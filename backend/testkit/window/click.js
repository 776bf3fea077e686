// Watches the next click, and sets window.clicked to "hit" or "missed". One whose target has moved since it was aimed at
// reaches nothing on the page.
(locate, aimed) => {
  const watching = new AbortController();
  const on = (type, handle) => addEventListener(type, handle, { capture: true, signal: watching.signal });
  let missed = false;
  window.clicked = '';
  on('pointerdown', () => {
    const now = locate();
    missed = now?.x !== aimed.x || now?.y !== aimed.y;
  });
  on('pointerup', () =>
    setTimeout(() => {
      watching.abort();
      window.clicked = missed ? 'missed' : 'hit';
    }),
  );
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick']) {
    on(type, (event) => {
      if (!missed) return;
      event.stopImmediatePropagation();
      // Cancelling pointerdown would take away the mousedown, whose default moves the focus.
      if (type !== 'pointerdown') event.preventDefault();
    });
  }
}
