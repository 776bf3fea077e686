const facts = ask("facts");
const defaultQuoteLength = 120;

const appEvents = [
  "session.created",
  "session.renamed",
  "session.archived",
  "message.sent",
  "run.started",
  "run.ended",
];
let lastHidden = 0;

const conversationAt = (id) => ask("conversation", { session: needId(id) });

// No listener is waited for, so that a slow one holds up no later event.
function emit({ name, data }) {
  for (const listener of listenersOf(name))
    (async () => listener(Object.freeze({ ...data })))().catch((error) =>
      complain(`failed in a listener of ${name}`, error),
    );
}

async function commandEnv(run) {
  const variables = {};
  for (const provider of listenersOf("commandEnv")) Object.assign(variables, await provider(Object.freeze(run)));
  return variables;
}

function fetchPublic(url, { maxRedirects = 5, maxBytes = 10 * 2 ** 20, timeoutMs = 30_000, signal, ...init } = {}) {
  const whole = (number) => Math.floor(Math.min(Math.max(number, 0), 2 ** 30));
  signal = AbortSignal.any([signal ?? [], AbortSignal.timeout(whole(timeoutMs))].flat());
  return native
    .shim("fetch")
    .send(String(url), { ...init, signal }, { maxRedirects: whole(maxRedirects), maxBytes: whole(maxBytes) });
}

const host = fixed("host", {
  dataDir: facts.dataDir,
  agentDir: facts.agentDir,
  pocketVersion: facts.pocketVersion,
  thinkingLevels: Object.freeze(facts.thinkingLevels),
  skillPaths: () => ask("skillPaths") ?? [],
  skills: (cwd) => ask("skills", { text: needText(cwd, "cwd") }),
  resolveModel: (spec) => ask("resolveModel", { text: needText(spec, "A model's name") }),
  modelInfo: (spec) => ask("modelInfo", { text: needText(spec, "A model's name") }),
  subagentModels: () => Object.freeze(ask("subagentModels") ?? []),
  modelProblem: async (ref, fresh) =>
    (await start("modelProblem", { text: `${ref.provider}/${ref.modelId}`, fresh: Boolean(fresh) })) || undefined,
  requesterOf: (id) => ask("requesterOf", { session: needId(id) }) || undefined,
  roleOf: (person) => (typeof person === "string" ? ask("roleOf", { text: person }) : undefined),
  cwdOf: (id) => conversationAt(id)?.cwd,
  fetchPublic,
  on(name, listener) {
    if (!appEvents.includes(name)) unsupported(`the event ${name}`);
    return offer(name, listener, "events");
  },
  ask: async (request, context) =>
    start("ask", { ...request, id: undefined, conversationId: needId(request?.conversationId) }, context?.abortSignal),
  hide({ value, label, conversationId }) {
    const id = ++lastHidden;
    ask("hide", { id, value, label, conversationId: conversationId === undefined ? 0 : needId(conversationId) });
    return () => void ask("unhide", { id });
  },
  commandEnv: (provider) => offer("commandEnv", provider),
  shapeModelRequests: (shape) => offer("beforeProviderRequest", shape),
  browser: async (id, options) => openPage(needId(id), options?.open),
  sessions: fixed("host.sessions", {
    start: async (source, request, key) => start("startSession", { session: needId(source), request, key }),
  }),
  heldBack: (id) => ask("heldBack", { session: needId(id) }) || undefined,
  onLimitsChanged: (listener) => listen("limits", listener),
  notice(level, message, id) {
    need(["info", "warning", "error"].includes(level), 'A notice\'s level must be "info", "warning" or "error".');
    ask("notice", { level, text: String(message), session: id === undefined ? 0 : needId(id) });
  },
  text: fixed("host.text", {
    quoted(text, max = defaultQuoteLength) {
      need(typeof max === "number" && max >= 1, "max must be 1 or more.");
      return ask("quoted", { text: String(text), max: Math.floor(Math.min(max, 2 ** 30)) });
    },
    defang: (text) => ask("defang", { text: String(text) }),
  }),
  linkedSessions: fixed("host.linkedSessions", {
    async start(source, request, key) {
      if (request?.report) lacks("report in host.linkedSessions.start");
      return start("linkStart", { session: needId(source), request, key });
    },
    stop: async (source, message, key) => start("linkStop", { session: needId(source), message, key }),
    archive: async (source, message, key) =>
      start("linkArchive", { session: needId(source), message, archived: message?.archived !== false, key }),
    send: async (source, message, key) => start("linkSend", { session: needId(source), message, key }),
    list: async (source) => start("linkList", { session: needId(source) }),
  }),
});
