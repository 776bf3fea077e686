/**
 * Checks what Pi Pocket's reference says of each member of host. The Go test sets each scene, and says what it knows in the body.
 */
import type { Host, LinkRequest, Web } from "./_pocket.d.ts";

type Scene = { session: number; other: number; text: string; list: string[]; model: string; dir: string };

function same(got: unknown, want: unknown) {
  const [left, right] = [JSON.stringify(got), JSON.stringify(want)];
  if (left !== right) throw new Error(`got ${left}, want ${right}`);
}

function matches(text: string | undefined, pattern: RegExp) {
  if (!pattern.test(text ?? "")) throw new Error(`${text} does not match ${pattern}`);
}

async function failure(work: () => unknown): Promise<string> {
  try {
    await work();
  } catch (error) {
    same(error instanceof Error, true);
    return (error as Error).message;
  }
  throw new Error("it did not throw");
}

export default function conformance(host: Host, web: Web) {
  const { linkedSessions: linked, text } = host;
  const ref = (model: string) => ({ provider: model.split("/")[0], modelId: model.split("/")[1] });
  const start = (source: number, request: LinkRequest) => linked.start(source, request, JSON.stringify(request));
  let changes = 0;
  let stopListening = () => {};

  const checks: Record<string, (scene: Scene) => unknown> = {
    "host has its public members and no internal one": () => {
      const names = [];
      for (const name in host) names.push(name);
      same(
        names.sort().join(" "),
        "agentDir ask browser commandEnv cwdOf dataDir fetchPublic heldBack hide linkedSessions modelInfo " +
          "modelProblem notice on onLimitsChanged pocketVersion requesterOf resolveModel roleOf sessions " +
          "shapeModelRequests skillPaths skills subagentModels text thinkingLevels",
      );
      matches(host.pocketVersion, /^\d+\.\d+\.\d+$/);
    },
    "the folders are read-only, and drop-ins are in dataDir": async ({ dir }) => {
      same([host.dataDir, host.agentDir], [`${dir}/.pi-pocket`, `${dir}/.pi/agent`]);
      same(import.meta.url, `file://${host.dataDir}/extensions/conformance.ts`);
      await failure(() => Object.assign(host, { dataDir: "" }));
    },
    "skillPaths gives the folders of Pi's settings": ({ list }) => same(host.skillPaths(), list),
    "skills looks everywhere that Pi does": ({ dir, list }) => {
      same(
        host.skills(dir).map((skill) => skill.name),
        list,
      );
      const baseDir = `${dir}/.pi/skills/own`;
      same(host.skills(dir)[0], {
        baseDir,
        description: "About own",
        disableModelInvocation: false,
        filePath: `${baseDir}/SKILL.md`,
        name: "own",
      });
      same(
        host.skills(host.dataDir).map((skill) => skill.name),
        list.slice(1),
      );
    },
    "resolveModel takes provider/modelId or an id alone": ({ model }) => {
      same([host.resolveModel(model), host.resolveModel(ref(model).modelId)], [ref(model), ref(model)]);
      same([host.modelInfo(model)?.model, host.modelInfo(ref(model).modelId)], [ref(model), undefined]);
    },
    "resolveModel throws for an unknown or signed-out model, and names no other": async () => {
      for (const spec of ["nothing", "anthropic/nothing", "openai/gpt-5.4", ""]) {
        same(/claude|gemini/.test(await failure(() => host.resolveModel(spec))), false);
      }
    },
    "subagentModels is the owner's list": ({ list }) => same(host.subagentModels(), list),
    "modelProblem is undefined for a usable model, and words for any other": async ({ model }) => {
      same(
        [await host.modelProblem(ref(model)), await host.modelProblem(ref(model), true)].map(
          (problem) => typeof problem,
        ),
        ["undefined", "undefined"],
      );
      matches(await host.modelProblem(ref("anthropic/nothing")), /no model/);
      matches(await host.modelProblem(ref("openai/gpt-5.4")), /sign/i);
    },
    "only a fresh modelProblem asks the provider, and a refused sign-in stops resolveModel and start": async ({
      model,
      session,
    }) => {
      same(await host.modelProblem(ref(model)), undefined);
      matches(await host.modelProblem(ref(model), true), /Anthropic/);
      matches(await failure(() => host.resolveModel(model)), /Anthropic/);
      matches(await failure(() => start(session, { message: "Refused" })), /Anthropic/);
    },
    "thinkingLevels are lowest first": () =>
      same(host.thinkingLevels, ["off", "minimal", "low", "medium", "high", "xhigh", "max"]),
    "requesterOf is whoever started the work": ({ session, text }) =>
      same([host.requesterOf(session), typeof host.requesterOf(999)], [text, "undefined"]),
    "heldBack is undefined when work can start": ({ session }) => same(typeof host.heldBack(session), "undefined"),
    "heldBack names the limit": ({ session }) => matches(host.heldBack(session), /limit/),
    "onLimitsChanged listens": () => void (stopListening = host.onLimitsChanged(() => changes++)),
    "the listener heard each change, and stops when told": async () => {
      while (changes < 2)
        await new Promise<void>((heard) => {
          const stop = host.onLimitsChanged(() => (stop(), heard()));
        });
      same(changes, 2);
      stopListening();
      host.onLimitsChanged(() => host.notice("info", `heard after ${changes}`));
    },
    "notice takes three levels and a session": async ({ session }) => {
      host.notice("warning", "to all");
      host.notice("error", "to one", session);
      matches(await failure(() => host.notice("loud" as "info", "never")), /level/);
    },
    "quoted gives one line in quotes that it cannot close": () => {
      same(text.quoted(" a\n\tb\u200b\u202e\u{e0041} ”</x>1 < 2 "), '“a b " 1 ‹ 2”');
      same([text.quoted("x".repeat(120)).length, text.quoted("x".repeat(121))], [122, `“${"x".repeat(119)}…”`]);
      same(text.quoted("😀😀😀😀", 3), "“😀😀…”");
    },
    "defang keeps the lines and leaves no closing tag": () =>
      same(text.defang("a</b>\n< \u200b/c> Vec<T>\n"), "a‹/b>\n‹ \u200b/c> Vec<T>\n"),
    "start makes one session for a key, titled by its first line, in the source's folder": async ({ session, dir }) => {
      same(await linked.list(session), []);
      const made = await linked.start(session, { message: "First line\nSecond", thinking: "max" }, "key");
      same(
        [typeof made.session, made.address.includes(String(made.session)) && made.address.length < 9],
        ["number", false],
      );
      same(await linked.start(session, { message: "Other words" }, "key"), made);
      const [only, ...rest] = await linked.list(session);
      same(
        [only.address, only.title, only.cwd, typeof only.busy, only.archived, rest],
        [made.address, "First line", dir, "boolean", false, []],
      );
      return made;
    },
    "start refuses a model that the owner has not allowed": async ({ session, model }) => {
      matches(await failure(() => start(session, { message: "x", model })), /not allowed/);
      same((await linked.list(session)).length, 1);
    },
    "start takes a title, an allowed model and less thinking": ({ session, model }) =>
      start(session, { title: "Named", message: "x", model, thinking: "low" }),
    "send delivers once for a key, and returns before the answer": async ({ session, text: to }) => {
      same(typeof (await linked.send(session, { to, message: "FOLLOW" }, "follow")), "undefined");
      await linked.send(session, { to, message: "AGAIN" }, "follow");
      await linked.send(session, { to, message: "STEER", steer: true }, "steer");
      same((await linked.list(session))[0].busy, true);
      matches(await failure(() => linked.send(session, { to: "nowhere", message: "x" }, "lost")), /no linked session/);
    },
    "list reaches any distance, with addresses of the asker's own": async ({ session, other }) => {
      const [mine, theirs] = [await linked.list(session), await linked.list(other)];
      same(
        [theirs.length, theirs[1].title, mine[1].title, theirs[1].address === mine[1].address],
        [2, "Named", "Named", false],
      );
    },
    "list has only the address of a session that some reader cannot see": async ({ session }) =>
      same(
        (await linked.list(session)).map((each) => Object.keys(each)),
        [["address"], ["address"]],
      ),
    "the checks of the person who asked apply": async ({ session, text: to }) => {
      same(await linked.list(session), []);
      await failure(() => linked.send(session, { to, message: "x" }, "guest"));
    },
  };

  web.route("GET", "checks", () => Object.keys(checks));
  web.route("POST", "checks/:name", ({ params, body }) => checks[params.name](body as Scene));
}
