// Runs before the page's own scripts. It counts what the page does, and knows which timers and frames are still to come.
(() => {
  const counts = { timers: 0, frames: 0, calls: 0 };
  const pending = new Map();
  const watch = (set, clear, counter) => {
    const [realSet, realClear] = [window[set], window[clear]];
    window[set] = (callback, delay = 0, ...rest) => {
      const run = (...args) => {
        counts[counter]++;
        if (set !== 'setInterval') pending.delete(counter + id);
        callback(...args);
      };
      const id = realSet(run, delay, ...rest);
      pending.set(counter + id, { set, delay, code: String(callback) });
      return id;
    };
    window[clear] = (id) => {
      pending.delete(counter + id);
      realClear(id);
    };
  };
  watch('setTimeout', 'clearTimeout', 'timers');
  watch('setInterval', 'clearInterval', 'timers');
  watch('requestAnimationFrame', 'cancelAnimationFrame', 'frames');

  const toBackend = Object.getPrototypeOf(webkit.messageHandlers.external);
  const { postMessage } = toBackend;
  toBackend.postMessage = function (message) {
    counts.calls++;
    return postMessage.call(this, message);
  };
  window.activity = { counts, pending: () => [...pending.values()] };
})();
