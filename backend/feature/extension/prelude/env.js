// What a tool, a hook, a section or a task can do in its session. The app's gate judges each step.
function agentOf(conversation) {
  if (!conversation) return undefined;
  const { id, cwd, model, thinkingLevel } = conversation;
  return watched("agent", {
    ...{ cwd, model, thinkingLevel },
    get tools() {
      return ask("offeredTools", { session: id }) ?? [];
    },
  });
}

const partsOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
const textOf = (content) =>
  partsOf(content)
    .flatMap((part) => part.text ?? [])
    .join("\n");
const shellWord = (word) => (/^[\w./:@%+,-]+$/.test(word) ? word : `'${String(word).replaceAll("'", "'\\''")}'`);
const fileCodes = {
  ENOENT: "not_found",
  EACCES: "permission_denied",
  EPERM: "permission_denied",
  ENOTDIR: "not_directory",
  EISDIR: "is_directory",
};

// env never throws: it gives {ok, value} or {ok, error}.
const asResult =
  (work) =>
  async (...values) => {
    try {
      return { ok: true, value: await work(...values) };
    } catch (cause) {
      const refused = /^Not run: /.test(cause.message) ? "permission_denied" : "unknown";
      const code =
        cause.name === "AbortError"
          ? "aborted"
          : cause.code === "timeout"
            ? cause.code
            : (fileCodes[cause.code] ?? refused);
      return { ok: false, error: Object.assign(new Error(cause.message, { cause }), { code, path: cause.path }) };
    }
  };

function envFor({ id: session, cwd }, signal, onlyReads = false) {
  const absolute = (path) =>
    native.shim("path").resolve(
      cwd,
      String(path).replace(/^~(?=$|[\\/])/, () => native.shim("os").homedir()),
    );
  const files = () => native.shim("fs").promises;
  const until = (context) =>
    context?.abortSignal && context.abortSignal !== signal ? AbortSignal.any([signal, context.abortSignal]) : signal;
  const readable = async (path) => start("mayRead", { session, onlyReads, path: absolute(path) }, signal);
  const write = (append) => async (path, content) =>
    void (await start(
      "writeFile",
      { session, onlyReads, append, path: absolute(path), data: Buffer.from(content).toString("base64") },
      signal,
    ));
  const describe = async (path) => {
    const found = await files().lstat(path);
    const kind = found.isSymbolicLink() ? "symlink" : found.isDirectory() ? "directory" : "file";
    return { name: native.shim("path").basename(path), path, kind, size: found.size, mtimeMs: found.mtimeMs };
  };

  async function exec(command, options, context) {
    // People are shown the command, so a hidden value goes beside it.
    const variables = Object.entries(options?.env ?? {});
    const lent = variables.filter(([, value]) => ask("isHidden", { session, text: String(value) }));
    const steps = [
      options?.cwd && absolute(options.cwd) !== cwd ? `cd ${shellWord(absolute(options.cwd))} || exit` : [],
      variables
        .filter((pair) => !lent.includes(pair))
        .map(([name, value]) => `export ${shellWord(name)}=${shellWord(value)}`),
      Array.isArray(command) ? command.map(shellWord).join(" ") : needText(command, "A command"),
    ];
    const input = { session, onlyReads, command: steps.flat().join("\n"), seconds: options?.timeout };
    input.lent = lent.map((pair) => pair.join("="));
    const { timedOut, exitCode } = await start("exec", input, until(context), (text) =>
      options?.onOutput?.(text, context, { stream: "stdout" }),
    );
    if (timedOut) throw Object.assign(new Error("The command did not end in time."), { code: "timeout" });
    return { exitCode };
  }

  // As commands, so that Undo can bring back a whole folder.
  async function run(...words) {
    let said = "";
    const { exitCode } = await exec(words.flat(), { onOutput: (text) => (said += text) });
    if (exitCode !== 0)
      throw Object.assign(new Error(said.trim()), { code: /No such file/.test(said) ? "ENOENT" : undefined });
  }

  const members = {
    exec,
    absolutePath: absolute,
    joinPath: (parts) => native.shim("path").join(...parts),
    canonicalPath: (path) => files().realpath(absolute(path)),
    exists: (path) => native.shim("fs").existsSync(absolute(path)),
    fileInfo: (path) => describe(absolute(path)),
    readTextFile: async (path) => files().readFile(await readable(path), "utf8"),
    readBinaryFile: async (path) => files().readFile(await readable(path)),
    readTextLines: async (path, options) =>
      (await members.readTextFile(path)).replace(/\r?\n$/, "").split(/\r?\n/, options?.maxLines),
    listDir: async (path) =>
      Promise.all(
        (await files().readdir(await readable(path))).map((name) =>
          describe(native.shim("path").join(absolute(path), name)),
        ),
      ),
    writeFile: write(false),
    appendFile: write(true),
    createDir: (path, options) => run("mkdir", options?.recursive === false ? [] : "-p", absolute(path)),
    renameFile: (from, to) => run("mv", absolute(from), absolute(to)),
    remove: (path, options) => run("rm", options?.recursive ? "-r" : [], options?.force ? "-f" : [], absolute(path)),
  };
  return watched("env", {
    id: "local",
    cwd,
    ...Object.fromEntries(Object.entries(members).map(([name, work]) => [name, asResult(work)])),
  });
}

function modelsFor(session, signal) {
  async function complete({ provider, id }, { systemPrompt, messages, tools }, options) {
    if (tools?.length) unsupported("tools in models.complete");
    const reply = { role: "assistant", provider, model: id, timestamp: Date.now() };
    const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
    const input = {
      session,
      model: `${provider}/${id}`,
      system: systemPrompt,
      thinking: options?.reasoning,
      maxTokens: options?.maxTokens,
    };
    try {
      messages = messages.map((message) => ({ ...message, content: partsOf(message.content) }));
      const { content, usage, cutOff } = await start("complete", { ...input, messages }, options?.signal ?? signal);
      const price = host.modelInfo(input.model)?.cost ?? free;
      const cost = { ...free, input: (usage.input * price.input) / 1e6, output: (usage.output * price.output) / 1e6 };
      return {
        ...reply,
        content,
        usage: { ...usage, cost: { ...cost, total: cost.input + cost.output } },
        stopReason: cutOff ? "length" : "stop",
      };
    } catch (error) {
      const usage = { ...free, totalTokens: 0, cost: { ...free, total: 0 } };
      return {
        ...reply,
        content: [],
        usage,
        stopReason: error.name === "AbortError" ? "aborted" : "error",
        errorMessage: error.message,
      };
    }
  }
  return watched("models", {
    getModel: (provider, modelId) => modelOf({ provider, modelId }),
    complete,
    completeSimple: complete,
  });
}

function modelOf({ provider, modelId }) {
  const info = host.modelInfo(`${provider}/${modelId}`);
  return (
    info &&
    watched("model", {
      provider,
      id: modelId,
      name: info.name,
      contextWindow: info.contextWindow,
      cost: info.cost,
      reasoning: info.thinkingLevels?.length > 1,
    })
  );
}

async function conversationFor(source, session) {
  if (!conversationAt(session)) return undefined;
  return watched("conversation", {
    id: session,
    async submit({ type, content, whenBusy, requestId }) {
      if (type !== "input") unsupported(`a submission of the type ${type}`);
      await start("submit", { source, session, text: textOf(content), whenBusy, requestId });
      return watched("submission", { id: requestId });
    },
  });
}

// The members that a tool, a hook and a task have alike.
const reachFrom = (session, signal) => ({
  now: Date.now,
  models: modelsFor(session, signal),
  conversation: (id) => conversationFor(session, id),
  getTask,
  waitForTask: (id) => waitForTask(id, signal),
});
