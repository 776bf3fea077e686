// The files of this folder are one function's body, so they share their names. `native` is its argument.
// Everything crosses to Go as JSON text, so a module can reach no Go value.

function ask(name, input) {
  const { value, error } = JSON.parse(native.ask(name, JSON.stringify(input ?? {})));
  if (error !== undefined) throw new Error(error);
  return value ?? undefined;
}

// The app gives the work up when signal, which may be missing, aborts.
async function start(name, input, signal, onChunk) {
  signal?.throwIfAborted();
  const { answer, cancel } = native.start(name, JSON.stringify(input ?? {}), onChunk);
  const forget = signal && native.shim("abort").onAbort(signal, () => cancel());
  try {
    return JSON.parse(await answer) ?? undefined;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    forget?.();
  }
}

const complain = (what, error) => ask("complain", { key: what, text: String(error?.message ?? error) });

const lacked = new Set();

function lacks(member) {
  if (!lacked.has(member)) ask("lacks", { text: member });
  lacked.add(member);
}

// For a thing whose absence a module could not have tested for.
function unsupported(member) {
  lacks(member);
  throw new Error(`Sidepocket does not have ${member}.`);
}

native.shim("modules").watcher.onMissing = lacks;

// A member that is not here is undefined, so that a module can test for it. But the app hears of it: many then do nothing, and say nothing.
function watched(name, object) {
  const note = (target, key) => {
    if (typeof key === "string" && !(key in target) && !/^(then$|toJSON$|\W|_)/.test(key)) lacks(`${name}.${key}`);
    return target;
  };
  const traps = { get: (target, key) => note(target, key)[key], has: (target, key) => key in note(target, key) };
  return Object.setPrototypeOf(object, new Proxy({}, traps));
}

const fixed = (name, object) => Object.freeze(watched(name, object));

for (const name of ask("absentGlobals")) {
  const set = (value) => Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  Object.defineProperty(globalThis, name, { get: () => lacks(name), set, configurable: true });
}

function need(holds, message) {
  if (!holds) throw new TypeError(message);
}

const needText = (value, what) => (need(typeof value === "string", `${what} must be text.`), value);
const needFunction = (value, what) => (need(typeof value === "function", `${what} must be a function.`), value);
const needId = (value) => (
  need(Number.isSafeInteger(value) && value > 0, `${String(value)} is not a conversation id.`),
  value
);

const listeners = {};
const listenersOf = (topic) => [...(listeners[topic] ?? [])].map(({ listener }) => listener);

function listen(topic, listener) {
  const entry = { listener: needFunction(listener, "A listener") };
  (listeners[topic] ??= new Set()).add(entry);
  return () => void listeners[topic].delete(entry);
}

// The app calls a module for these topics only once it has said that it listens.
function offer(topic, listener, as = topic) {
  const stop = listen(topic, listener);
  ask("offer", { text: as });
  return stop;
}

// Every listener hears, whichever of them fails.
async function tell({ topic }) {
  const heard = await Promise.allSettled(listenersOf(topic).map(async (listener) => listener()));
  const failed = heard.find(({ status }) => status === "rejected");
  if (failed) throw failed.reason;
}
