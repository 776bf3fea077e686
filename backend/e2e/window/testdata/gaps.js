// Times the gaps between the turns of a timer that is always due. WebKit has no observer for long tasks, but no timer
// runs during one. Returns a function that stops, and gives each gap in which the page was busy, in Unix milliseconds.
() => {
  const gaps = [];
  let last = Date.now();
  const turn = () => {
    const now = Date.now();
    if (now - last > 6) gaps.push({ from: last, to: now });
    last = now;
  };
  const timer = setInterval(turn, 4);
  return () => {
    turn();
    clearInterval(timer);
    return gaps;
  };
}
