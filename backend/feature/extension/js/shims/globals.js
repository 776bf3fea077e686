// Runs in every runtime, so all that is not tiny loads on first use.
function lazy(object, name, make) {
  const set = (value) => Object.defineProperty(object, name, { value, writable: true, configurable: true });
  Object.defineProperty(object, name, { get: () => set(make())[name], set, configurable: true });
}

const providers = {
  abort: ["AbortController", "AbortSignal", "DOMException", "Event", "EventTarget"],
  buffer: ["Buffer", "TextEncoder", "TextDecoder", "atob", "btoa"],
  clone: ["structuredClone"],
  console: ["console"],
  crypto: ["crypto"],
  fetch: ["fetch", "Request", "Response"],
  headers: ["Headers"],
  intl: ["Intl"],
  process: ["process"],
  stream: ["ReadableStream"],
  timers: ["setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate"],
  url: ["URL", "URLSearchParams"],
};
for (const file in providers) {
  for (const name of providers[file]) lazy(globalThis, name, () => shim(file)[name]);
}

const resolved = Promise.resolve();
globalThis.global = globalThis;
globalThis.performance = { now: native.elapsed, timeOrigin: Date.now() };
globalThis.queueMicrotask = (callback) => void resolved.then(() => callback());
Symbol.asyncIterator ??= Symbol.for("Symbol.asyncIterator");
Symbol.dispose ??= Symbol.for("Symbol.dispose");
Symbol.asyncDispose ??= Symbol.for("Symbol.asyncDispose");

const method = (object, name, value) =>
  Object.defineProperty(object, name, { value, writable: true, configurable: true });
method(Error, "captureStackTrace", () => {});
method(Array, "fromAsync", (...values) => shim("stream").fromAsync(...values));
for (const [prototype, name, file] of [
  [Date.prototype, "toLocaleString", "intl"],
  [Date.prototype, "toLocaleDateString", "intl"],
  [Date.prototype, "toLocaleTimeString", "intl"],
  [Number.prototype, "toLocaleString", "numbers"],
]) {
  method(prototype, name, function (locales, options) {
    return shim(file)[name](this, locales, options);
  });
}
const { localeCompare } = String.prototype;
method(String.prototype, "localeCompare", function (other, locales, options) {
  return options ? shim("numbers").compare(`${this}`, `${other}`, options) : localeCompare.call(this, other);
});

return {
  after: native.after,
  log: native.log,
  waiting: native.waiting,
  report: native.report,
  enter: (code) => void code(),
  async settle(value, fulfilled, rejected) {
    try {
      value = await value;
    } catch (reason) {
      return rejected(reason);
    }
    fulfilled(value);
  },
};
