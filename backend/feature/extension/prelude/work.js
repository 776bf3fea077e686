// What a tool or a hook is given besides its input: the api, and the context.
function argumentsFor({ conversation, taskId, callId, scope }, signal, write) {
  const session = conversation.id;
  const memo = memoFor(session, `${facts.module}:${taskId}:${callId ?? ""}`, signal);
  let env;
  const api = watched("api", {
    ...reachFrom(session, signal),
    ...documentsFor(signal, session),
    conversationId: session,
    taskId,
    callId,
    memo,
    agent: async () => agentOf(conversation),
    get env() {
      return (env ??= envFor(conversation, signal));
    },
    output: (chunk) => void write?.(typeof chunk === "string" ? chunk : new TextDecoder().decode(chunk)),
    // Details are for a page that draws the call, and the window draws each from its result.
    details: async () => {},
    executeTool: async (name, values) =>
      withOutput(await start("callTool", { session, scope, name, arguments: values }, signal)),
    // With a key, a call that runs again finds the task that it made.
    createTask: (task, input, { key, ...options } = {}) =>
      commit(
        async (tx) => {
          const kind = `memo:${facts.module}:${taskId}:${callId}:task:${key}`;
          const made =
            key === undefined
              ? {}
              : await tx.doc({ definition: { kind, version: 1, scope: "conversation", initial: () => ({}) } }, session);
          return (made.id ??= await tx.createTask(task, input, options));
        },
        signal,
        session,
      ),
  });
  return [api, { abortSignal: signal }];
}

const withOutput = ({ content, isError }) => ({ content, output: content, isError });

// Modules for the first version of the API use content, and later ones output. Whichever is not as it was given counts.
function resultOf(result, given = []) {
  if (result.kind) unsupported(`a tool's result of the kind ${result.kind}`);
  for (const wish of Object.keys(result.control ?? {})) lacks(`control.${wish} in a tool's result`);
  const both = [result.output, result.content];
  const content = both.find((parts) => parts && !given.includes(parts)) ?? both.find(Boolean) ?? given[0];
  return { content: partsOf(content), isError: Boolean(result.isError) };
}

const wrapped = (tool) => wraps.reduce((inner, wrap) => (wrap.tool === tool.name ? wrap.wrapper(inner) : inner), tool);

function describeWrapped(tool) {
  const { description, parameters } = wrapped({ ...tool, execute() {} });
  return { description, parameters: parameters === tool.parameters ? undefined : parameters };
}

async function runTool(work, signal, write) {
  const { conversation, scope, call } = work;
  const given = [];
  const execute = async (values) => {
    const result = await start(
      "callTool",
      { session: conversation.id, scope, name: call.name, arguments: values, wrapped: true },
      signal,
    );
    given.unshift(result.content);
    return withOutput(result);
  };
  const tool = work.wrapped ? wrapped({ ...work.wrapped, execute }) : tools.get(call.name);
  const result = await tool.execute(call.arguments, ...argumentsFor(work, signal, write));
  return resultOf(typeof result === "string" ? { output: result } : (result ?? {}), given);
}

async function renderSection({ index, conversation }, signal) {
  let env;
  const input = watched("input", {
    conversationId: conversation.id,
    agent: agentOf(conversation),
    read: watched("input.read", { snapshot }),
    get env() {
      return (env ??= envFor(conversation, signal, true));
    },
  });
  return sections[index].render(input, { abortSignal: signal });
}

async function beforeTool(work, signal) {
  let changed;
  for (const handler of hooks.beforeTool) {
    const verdict = await handler({ ...work.call, ...changed }, ...argumentsFor(work, signal));
    if (verdict?.block !== undefined && verdict.block !== false) return { block: String(verdict.block) };
    if (verdict?.sleep) unsupported("sleep in the answer of beforeTool");
    if (verdict?.arguments !== undefined) changed = { arguments: verdict.arguments };
  }
  return changed;
}

async function afterTool(work, signal) {
  let changed;
  for (const handler of hooks.afterTool) {
    const { content, isError } = changed ?? work.result;
    const result = await handler(work.call, { content, output: content, isError }, ...argumentsFor(work, signal));
    if (result) changed = resultOf(result, [content]);
  }
  return changed;
}

async function beforeRequest(work, signal) {
  let changed;
  for (const handler of hooks.beforeRequest) {
    changed =
      (await handler({ messages: changed ?? work.messages }, ...argumentsFor(work, signal)))?.messages ?? changed;
  }
  return changed?.map((message) => ({ ...message, content: partsOf(message.content) }));
}

async function beforeProviderRequest({ payload, ...work }, signal) {
  const model = modelOf(work.conversation.model);
  for (const handler of hooks.beforeProviderRequest)
    payload = (await handler({ model, payload }, ...argumentsFor(work, signal)))?.payload ?? payload;
  for (const shape of listenersOf("beforeProviderRequest")) payload = (await shape(payload, model)) ?? payload;
  return payload;
}

async function afterResponse(work, signal) {
  for (const handler of hooks.afterResponse) await handler(work.messages[0], ...argumentsFor(work, signal));
}

async function onYield(work, signal) {
  for (const handler of hooks.onYield) {
    const next = await handler(work.messages[0], ...argumentsFor(work, signal));
    if (next?.tasks) unsupported("tasks in the answer of onYield");
    if (next?.continue) return textOf(next.continue);
  }
}

// The keys and texts in some JSON that fit a schema's pattern.
function fitting({ pattern, json }) {
  const texts = [];
  JSON.parse(json, (key, value) => void texts.push(key, value));
  const expression = new RegExp(pattern, /\\[pPu]\{/.test(pattern) ? "u" : "");
  return texts.filter((text) => typeof text === "string" && expression.test(text));
}

const entries = {
  fitting,
  runTool,
  renderSection,
  beforeTool,
  afterTool,
  beforeRequest,
  afterResponse,
  onYield,
  runRoute,
  runCommand,
  tell,
  beforeProviderRequest,
  describeWrapped,
  commandEnv,
  emit,
  runTasks,
  stopTasks,
  suspendTasks,
  idle() {},
};
const encode = (value) => JSON.stringify(value) ?? "null";

return {
  install: async (exports) => encode(await install(exports)),
  controller: () => new AbortController(),
  abort: (controller) => controller?.abort(),
  enter: async (name, input, controller, write) =>
    encode(await entries[name](JSON.parse(input), controller?.signal, write)),
};
