// A task is a stored record. Only a commit moves it on, so after a kill or a reload the phase that it was in runs again.
const taskKinds = new Map();
const invocations = new Map();
const taskWaiters = new Set();
// A timer does not count the time for which the computer sleeps.
const longestNap = 60_000;
const scheduler = { timer: undefined, suspended: false };

const recordOf = (id) => ({
  definition: { kind: `task:${facts.module}:${id}`, version: 1, scope: "conversation", initial: () => ({}) },
});
const taskCount = {
  definition: { kind: `tasks:${facts.module}`, version: 1, scope: "session", initial: () => ({ last: 0 }) },
};
const getTask = async (id) => start("findTask", { key: String(id) });
const isOver = (task) => !task || task.state.status === "terminal";
const ending = (outcome) => ({ status: "terminal", outcome });
const unstopped = () => new AbortController().signal;
const changeTask = ({ id, conversationId }, change) =>
  commit(async (tx) => {
    const record = await tx.doc(recordOf(id), conversationId);
    if (!isOver(record)) change(record);
  }, unstopped());

async function createTask(tx, task, input, { conversationId, background, ownership }) {
  const { name, version, initial } = task?.definition ?? {};
  need(taskKinds.has(name), `The task ${name} must be among the tasks of one of the module's extensions.`);
  const id = ++(await tx.doc(taskCount)).last;
  const state = { status: "pending", checkpoint: initial(input) };
  const record = { id, kind: name, version, conversationId, input, ownership, background: Boolean(background), state };
  const draft = await tx.doc(recordOf(id), conversationId);
  Object.assign(draft, record, { guest: ask("guestIn", { session: conversationId }) || undefined });
  return id;
}

async function waitForTask(id, signal) {
  for (;;) {
    let wake;
    // The timer is for a task that a later version of the module runs.
    const woken = new Promise((resolve) => taskWaiters.add((wake = resolve)));
    const timer = setTimeout(wake, 1000);
    try {
      const task = await getTask(id);
      need(task, `There is no task ${id}.`);
      if (isOver(task)) return task;
      await woken;
      signal.throwIfAborted();
    } finally {
      clearTimeout(timer);
      taskWaiters.delete(wake);
    }
  }
}

async function isDue({ state, abortRequested }) {
  if (abortRequested || (state.status !== "sleeping" && state.status !== "waiting")) return true;
  if (state.status === "sleeping") return state.until <= Date.now();
  const awaited = await Promise.all(state.on.map(getTask));
  if (
    state.policy === "failFast" &&
    awaited.some((task) => task && isOver(task) && task.state.outcome.status !== "completed")
  )
    await abortTasks(awaited.filter((task) => !isOver(task) && !task.abortRequested));
  return state.policy === "any" ? awaited.some(isOver) : awaited.every(isOver);
}

function checkState(state, { phases }) {
  if (state.signals?.length) unsupported("signals for tasks");
  if (state.status === "terminal") return need(state.outcome?.status, "A terminal state needs an outcome.");
  need(["running", "sleeping", "waiting"].includes(state.status), `${state.status} is not a task's status.`);
  need(state.status !== "sleeping" || Number.isFinite(state.until), "A sleep needs a time, as until.");
  need(state.status !== "waiting" || Array.isArray(state.on), "A wait needs a list of tasks, as on.");
  need(Object.hasOwn(phases, state.checkpoint?.phase), `The task has no phase ${state.checkpoint?.phase}.`);
}

function runtimeFor(task, definition, signal, moved) {
  const { id, conversationId } = task;
  const commitState = async (change) => {
    const next = await commit(
      async (tx) => {
        const record = await tx.doc(recordOf(id), conversationId);
        need(
          !isOver(record) && record.abortRequested === task.abortRequested,
          "The task has ended, or is being aborted.",
        );
        const next = await change(tx, await copyOf(record));
        if (next) checkState((record.state = next), definition);
        return next;
      },
      signal,
      conversationId,
    );
    if (next) moved();
  };
  return watched("runtime", {
    ...reachFrom(conversationId, signal),
    taskId: id,
    conversationId,
    signal,
    snapshot,
    commit: commitState,
    sleepUntil: (until, checkpoint) => commitState(() => ({ status: "sleeping", until, checkpoint })),
    memo: memoFor(conversationId, `${facts.module}:task:${id}`, signal),
    agent: async () => agentOf(conversationAt(conversationId)),
    env: async () => envFor(conversationAt(conversationId), signal),
    outcomes: async (ids) => (await Promise.all(ids.map(getTask))).map((each) => each?.state.outcome),
  });
}

const actFor = ({ conversationId, guest }, signal) =>
  new Promise(
    (begun, failed) => void start("actFor", { session: conversationId, text: guest }, signal, begun).catch(failed),
  );

// Runs the phase that a task is in, or its abort handler.
async function invoke(task, signal) {
  const definition = taskKinds.get(task.kind);
  if (task.version < definition.version && definition.migrate) {
    const { input, checkpoint } = definition.migrate(task.input, task.state.checkpoint, task.version);
    return changeTask(task, (record) =>
      Object.assign(record, { input, version: definition.version, state: { ...record.state, checkpoint } }),
    );
  }
  need(
    task.version === definition.version,
    `It is stored at version ${task.version}, which version ${definition.version} cannot read.`,
  );
  let moved = false;
  const runtime = runtimeFor(task, definition, signal, () => (moved = true));
  const seen = { ...task, state: { status: "running", checkpoint: task.state.checkpoint } };
  try {
    if (task.guest) await actFor(task, signal);
    await (task.abortRequested ? definition.abort : definition.phases[seen.state.checkpoint.phase])?.(seen, runtime, {
      abortSignal: signal,
    });
    need(moved || task.abortRequested, `Its phase ${seen.state.checkpoint.phase} committed no next state.`);
    if (task.abortRequested) await changeTask(task, (record) => (record.state = ending({ status: "aborted" })));
  } catch (error) {
    if (signal.aborted || (!task.abortRequested && (await getTask(task.id))?.abortRequested)) return;
    complain(`failed in its task ${task.kind}`, error);
    await changeTask(
      task,
      (record) => (record.state = ending({ status: "faulted", error: { message: String(error?.message ?? error) } })),
    );
  }
}

// The record is read afresh for each phase, since a list of tasks may be older than the last commit.
async function drive(id) {
  const invocation = {};
  invocations.set(id, invocation);
  try {
    for (let task; !isOver((task = await getTask(id))) && (await isDue(task)) && !scheduler.suspended;) {
      const controller = new AbortController();
      Object.assign(invocation, { controller, aborting: task.abortRequested });
      await invoke(task, controller.signal).finally(() => controller.abort());
    }
    invocations.delete(id);
    for (const wake of taskWaiters) wake();
    runTasks();
  } catch (error) {
    // It stays as it is stored, for the next load.
    if (await getTask(id).catch(() => true)) complain(`cannot go on with its task ${id}`, error);
  }
}

async function lookAtTasks() {
  let next = Infinity;
  for (const task of (await start("liveTasks")) ?? []) {
    const invocation = invocations.get(task.id);
    if (!taskKinds.has(task.kind) || scheduler.suspended) continue;
    if (invocation) {
      if (task.abortRequested && !invocation.aborting) invocation.controller?.abort();
    } else if (await isDue(task)) {
      if (!invocations.has(task.id)) void drive(task.id);
    } else if (task.state.status === "sleeping") next = Math.min(next, task.state.until);
  }
  clearTimeout(scheduler.timer);
  if (next !== Infinity) scheduler.timer = setTimeout(runTasks, Math.min(next - Date.now(), longestNap));
}

// Looks take turns, and those that are asked for during one make one more.
function runTasks() {
  scheduler.begun = true;
  scheduler.next ??= (scheduler.last ?? Promise.resolve()).then(() => {
    scheduler.last = scheduler.next;
    scheduler.next = undefined;
    return lookAtTasks().catch((error) => complain("cannot read its tasks", error));
  });
}

async function abortTasks(tasks) {
  for (const task of tasks) await changeTask(task, (record) => (record.abortRequested = true));
  if (tasks.length > 0 && scheduler.begun) runTasks();
}

async function stopTasks({ session }) {
  const tasks = (await start("liveTasks")) ?? [];
  const chosen = tasks.filter((task) => !task.background && (session === 0 || task.conversationId === session));
  await abortTasks(chosen);
}

async function suspendTasks() {
  scheduler.suspended = true;
  for (const { controller } of invocations.values()) controller?.abort();
  await commit(() => {}, unstopped()); // After the write that may be under way.
}
