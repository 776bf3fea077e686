const mostAttempts = 5;

// After the document come its session's id, unless it is the app's, and then a family's key and seed.
function placeOf(doc, ...rest) {
  need(doc?.definition, "A document must come from defineDoc.");
  const { kind, scope, family, fork } = doc.definition;
  if (fork === "asOf") lacks('fork: "asOf"');
  const session = scope === "session" ? 0 : needId(rest.shift());
  const key = family ? `#${needText(rest.shift(), "A document's key")}` : "";
  return {
    kind: kind + key,
    session,
    forks: fork === "current" || fork === "asOf",
    seed: family ? rest[0] : undefined,
  };
}

// A draft must share nothing with the module's own defaults, or one session's data would reach the next.
const copyOf = async (value) => JSON.parse(JSON.stringify(await value));

async function readDocument(doc, place) {
  const { kind, version, migrate } = doc.definition;
  const stored = await start("readDocument", place);
  if (!stored || stored.version === version) return stored;
  if (stored.version > version || !migrate) {
    throw new Error(
      `The document ${kind} is stored at version ${stored.version}, which version ${version} cannot read. Nothing was changed.`,
    );
  }
  return { revision: stored.revision, value: await copyOf(migrate(stored.value, stored.version)) };
}

async function snapshot(doc, ...rest) {
  if (doc?.isAgent) return agentOf(conversationAt(rest[0]));
  return (await readDocument(doc, placeOf(doc, ...rest)))?.value;
}

async function openDraft(doc, place) {
  const stored = await readDocument(doc, place);
  return {
    ...place,
    version: doc.definition.version,
    revision: stored?.revision ?? 0,
    value: stored ? stored.value : await copyOf(doc.definition.initial(place.seed)),
  };
}

// Drafts live in memory, and Go writes them together unless another module or version wrote one of them meanwhile.
async function attempt(change, signal, session) {
  for (let tries = 0; tries < mostAttempts; tries++) {
    signal.throwIfAborted();
    const drafts = new Map();
    const tx = watched("tx", {
      createTask: (task, input, options) => createTask(tx, task, input, { conversationId: session, ...options }),
      async doc(doc, ...rest) {
        if (doc?.isAgent) unsupported("a way to change AgentDoc");
        const place = placeOf(doc, ...rest);
        const key = `${place.session} ${place.kind}`;
        if (!drafts.has(key)) drafts.set(key, openDraft(doc, place));
        return (await drafts.get(key)).value;
      },
    });
    const result = await change(tx);
    const documents = await Promise.all([...drafts.values()]);
    signal.throwIfAborted();
    if (await start("writeDocuments", documents)) return result;
  }
  throw new Error("The documents kept changing during the commit, so nothing was saved.");
}

let lastCommit = Promise.resolve();

// A module's commits take turns. One whose caller has gone gives up its turn, even if it never ends.
function commit(change, signal, session) {
  const turn = lastCommit;
  const done = turn.then(() => attempt(change, signal, session));
  lastCommit = new Promise((over) => {
    const end = () => {
      signal.removeEventListener("abort", end);
      over(turn);
    };
    signal.addEventListener("abort", end);
    done.then(end, end);
  });
  return done;
}

const documentsFor = (signal, session) => ({ snapshot, commit: (change) => commit(change, signal, session) });

// A memo's first value stays. With a value there are three arguments, since the last is always the context.
function memoFor(session, scope, signal) {
  return async (name, ...rest) => {
    const doc = {
      definition: {
        kind: `memo:${scope}:${name}`,
        version: 1,
        scope: "conversation",
        initial: () => ({ value: rest[0] }),
      },
    };
    // It takes no turn, since it may be called inside a commit.
    const kept = rest.length > 1 ? await attempt((tx) => tx.doc(doc, session), signal) : await snapshot(doc, session);
    return kept?.value;
  };
}
