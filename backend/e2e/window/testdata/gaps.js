// Times the gaps between the turns of a timer that is always due. WebKit has no observer for long tasks, but no timer
// runs during one. Returns a function that stops, and gives the gaps in milliseconds.
() => {
  const gaps = [];
  let last = performance.now();
  const turn = () => {
    const now = performance.now();
    gaps.push(now - last);
    last = now;
  };
  const timer = setInterval(turn, 4);
  return () => {
    turn();
    clearInterval(timer);
    return gaps;
  };
}
