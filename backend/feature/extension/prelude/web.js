const apiVersion = 2;
const mostCommands = 50;
const methods = ["GET", "POST", "PUT", "PATCH", "DELETE"];

// What a module registers while it loads. Go gets the same lists without their functions.
const added = { routes: [], commands: [], settings: [], client: "" };
let loading = true;

const needLoading = (what) => need(loading, `web.${what} works only while the module loads.`);

class WebError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

function addRoute(method, path, handle, bound) {
  needLoading("route");
  need(methods.includes(method), `A route's method must be one of ${methods.join(", ")}.`);
  const parts = needText(path, "A route's path").split("/").filter(Boolean);
  need(
    parts.every((part) => /^(:[A-Za-z_]\w*|(?!\.\.?$)[\w.~-]+)$/.test(part)),
    `${path} is not a route's path.`,
  );
  need(!bound || parts.includes(`:${bound}`), `The route ${path} has no part :${bound}.`);
  const shape = `${method} ${parts.map((part) => (part[0] === ":" ? ":" : part)).join("/")}`;
  need(!added.routes.some((route) => route.shape === shape), `There is already a route like ${method} ${path}.`);
  added.routes.push({ method, parts, shape, bound, handle: needFunction(handle, "A route's handler") });
}

const web = fixed("web", {
  api: apiVersion,
  module: facts.module,
  route: (method, path, handle) => addRoute(method, path, handle),
  conversationRoute: (method, path, handle, options) => addRoute(method, path, handle, options?.conversation ?? ""),
  command(name, command) {
    needLoading("command");
    // The app's own commands are one word each, so the dash keeps a module from taking one.
    need(
      /^(?=.*-)[a-z][a-z0-9_-]{0,63}$/.test(name),
      `${name} is not a command's name. Use lowercase words with a dash, such as my-status.`,
    );
    need(!added.commands.some((other) => other.name === name), `The command /${name} is added twice.`);
    need(added.commands.length < mostCommands, `A module can have ${mostCommands} commands.`);
    need(
      ["conversation", "global"].includes(command.scope),
      `The scope of /${name} must be "conversation" or "global".`,
    );
    needFunction(command.handler, `The handler of /${name}`);
    added.commands.push({
      name,
      description: needText(command.description, "A description"),
      args: command.args,
      scope: command.scope,
      run: command.handler.bind(command),
    });
  },
  client(entry) {
    needLoading("client");
    need(added.client === "", "A module can have one browser module.");
    added.client = ask("findClient", { text: needText(entry, "A browser module's name") });
  },
  settings(fields) {
    needLoading("settings");
    ask("checkSettings", fields);
    added.settings = JSON.parse(JSON.stringify(fields));
  },
  setting(name) {
    const field = added.settings.find((each) => each.name === name);
    need(field, `The module has declared no setting ${name}.`);
    return ask("setting", field);
  },
  onSettings: (listener) => listen("settings", listener),
  onDispose: (dispose) => void listen("dispose", dispose),
  send(event, data, options) {
    try {
      // Only the owner has the window.
      if (!loading && added.client !== "" && (options?.to ?? facts.owner) === facts.owner) ask("send", { event, data });
    } catch (error) {
      console.warn(`web.send: ${error.message}`); // It is mostly called from timers, where a throw would stop the module.
    }
  },
  error(status, message) {
    need(Number.isInteger(status) && status >= 400 && status <= 599, "An error's status must be from 400 to 599.");
    return new WebError(status, String(message));
  },
});

// A refusal is an answer. Any other error goes on to Go, which finds its file and line.
async function answer(work) {
  try {
    return { status: 200, body: (await work()) ?? {} };
  } catch (error) {
    if (error instanceof WebError) return { status: error.status, refusal: error.message };
    throw error;
  }
}

const askedBy = (user, signal, session) => ({
  user,
  signal,
  context: { abortSignal: signal },
  ...documentsFor(signal, session),
});

function runRoute({ index, query, user, ...request }, signal) {
  const source = request.conversation?.id;
  const linkedSessions = source && {
    start: (wanted, key) => host.linkedSessions.start(source, wanted, key),
    list: () => start("linkListForOwner", { session: source }),
  };
  const sessions = () => ask("sessions");
  return answer(() =>
    added.routes[index].handle(
      watched("request", {
        conversation: undefined,
        locale: undefined,
        ...request,
        ...askedBy(user, signal, source),
        query: new URLSearchParams(query),
        sessions,
        linkedSessions,
      }),
    ),
  );
}

function runCommand({ name, args, user, conversationId, cwd, scope }, signal) {
  const command = added.commands.find((each) => each.name === name);
  const context = watched("command", {
    ...askedBy(user, signal, conversationId),
    cwd,
    // Before a session's first message there is none, until a command needs one.
    get conversationId() {
      return (conversationId ||= ask("beginSession", { session: scope }));
    },
  });
  return answer(() => command.run(args, context));
}
