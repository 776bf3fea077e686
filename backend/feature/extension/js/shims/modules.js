// What code asks of any object to learn what it is.
const probes = new Set(["then", "toJSON", "__esModule", "default"]);

// Hears of each missing thing that is used, since the module may catch the error and carry on without it.
const watcher = { onMissing() {} };

// Stands for something that is not here, and fails when it is called, constructed or made into text.
function missing(name) {
  const fail = () => {
    watcher.onMissing(name);
    throw new Error(`${name} is not available to extensions`);
  };
  return new Proxy(function () {}, {
    apply: fail,
    construct: fail,
    get: (target, key) => (key === Symbol.toPrimitive ? fail : member(name, target, key)),
  });
}

const member = (name, target, key) =>
  typeof key === "symbol" || key in target || probes.has(key) ? target[key] : missing(`${name}.${key}`);

// The prototype answers for absent names, because a bundle's imports copy own properties and keep the prototype.
function partial(name, exports) {
  return Object.setPrototypeOf(
    exports,
    new Proxy(Object.getPrototypeOf(exports), { get: (target, key) => member(name, target, key) }),
  );
}

const builtIn = {
  __proto__: null,
  buffer: () => shim("buffer"),
  child_process: () => shim("child_process"),
  crypto: () => shim("crypto"),
  events: () => shim("events").EventEmitter,
  fs: () => ({ ...shim("fs"), promises: require("fs/promises") }),
  "fs/promises": () => shim("fs").promises,
  module: () => ({ createRequire: () => require }),
  net: () => shim("net"),
  os: () => shim("os"),
  path: () => shim("path"),
  "path/posix": () => shim("path").posix,
  perf_hooks: () => ({ performance }),
  process: () => shim("process").process,
  string_decoder: () => ({ StringDecoder: shim("buffer").StringDecoder }),
  timers: () => shim("timers"),
  "timers/promises": () => shim("timers").promises,
  url: () => shim("url"),
  util: () => shim("util"),
};
const loaded = new Map();

function load(id, name) {
  const exports = builtIn[name]?.();
  if (!exports) return partial(id, missing(id));
  // These two have prototypes that matter.
  return name === "events" || name === "process" ? exports : partial(`node:${name}`, { ...exports });
}

function require(id) {
  const name = id.replace(/^node:/, "");
  if (!loaded.has(name)) loaded.set(name, load(id, name));
  return loaded.get(name);
}

return { require, partial, missing, watcher };
