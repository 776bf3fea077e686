// What a drop-in is given: host and web, and pocket in its browser module. Sidepocket writes this file; edits are lost.
/// <reference path="./_packages.d.ts" />
import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import type { Context, ConversationId, DocumentWriter, Extension, Model, ModelRef } from "@earendil-works/pi-durable";

export type { ConversationId, ModelRef, ModelThinkingLevel };
type Later<T> = T | Promise<T>;

/** A module's default export. */
export type Module = (host: Host, web: Web) => Later<Extension | Extension[] | void>;
export type NoticeLevel = "info" | "warning" | "error";
export type Person = { id: string; name: string; role: "owner" | "guest" | "viewer" };
export type Skill = {
  name: string;
  description: string;
  filePath: string;
  baseDir: string;
  disableModelInvocation: boolean;
};

export interface Host {
  /** The data folder. Drop-ins are in its extensions/. */
  readonly dataDir: string;
  /** Pi's own folder, usually ~/.pi/agent. */
  readonly agentDir: string;
  /** The last release of Pi Pocket whose host, web and pocket are all here. Test for a later member by its name. */
  readonly pocketVersion: string;
  /** The extra skill folders in Pi's settings. */
  skillPaths(): string[];
  /** The skills of a session that works in cwd. */
  skills(cwd: string): Skill[];
  /** Finds a usable model from provider/modelId or a bare id, or throws. */
  resolveModel(spec: string): ModelRef;
  /** Describes a signed-in model, named exactly as provider/modelId. Costs are dollars per million tokens. */
  modelInfo(spec: string): ModelInfo | undefined;
  /** The models that the owner lets subagents use, as provider/modelId. */
  subagentModels(): readonly string[];
  /** Why a model cannot be used now. With fresh, the provider is asked first. */
  modelProblem(ref: ModelRef, fresh?: boolean): Promise<string | undefined>;
  /** Lowest first. */
  readonly thinkingLevels: readonly ModelThinkingLevel[];
  /** The id of the person whose message began a session's current work. */
  requesterOf(conversationId: ConversationId): string | undefined;
  /** The spend limit that keeps a session from starting work by itself. */
  heldBack(conversationId: ConversationId): string | undefined;
  /** Returns the function that stops listening. */
  onLimitsChanged(listener: () => void): () => void;
  /** Goes to the log and the app; with conversationId, to that session's view. */
  notice(level: NoticeLevel, message: string, conversationId?: ConversationId): void;
  readonly text: SafeText;
  readonly linkedSessions: LinkedSessions;
  /** Starts a session that belongs to no team. Without a message it waits for one. */
  readonly sessions: {
    start(source: ConversationId, request: Partial<LinkRequest>, key: string): Promise<{ session: ConversationId }>;
  };
  roleOf(personId: string): Person["role"] | undefined;
  cwdOf(conversationId: ConversationId): string | undefined;
  /** Hears of folder sessions. Returns the function that stops. */
  on<E extends keyof AppEvents>(
    event: E,
    listener: (data: AppEvents[E] & { conversationId: ConversationId }) => unknown,
  ): () => void;
  /** Asks the person, one card for each field. The answer goes to the module alone. */
  ask(request: AskRequest, context?: Context): Promise<AskAnswer>;
  /** Puts [label] in a value's place in messages, results and requests. Returns the function that stops. */
  hide(hidden: { value: string; label: string; conversationId?: ConversationId }): () => void;
  /** Gives a command variables of its own. Returns the function that stops. */
  commandEnv(provider: (run: CommandRun) => Later<Record<string, string> | void>): () => void;
  /** May return another body for each request to a provider. Returns the function that stops. */
  shapeModelRequests(shape: (payload: Record<string, unknown>, model: Model) => Later<object | void>): () => void;
  /** A fetch that reaches only the internet. An error's code is POCKET_NOT_PUBLIC, POCKET_TOO_LARGE or POCKET_REDIRECTS. */
  fetchPublic(
    url: string | URL,
    init?: RequestInit & { maxBytes?: number; maxRedirects?: number; timeoutMs?: number },
  ): Promise<Response>;
  /** The session's page in the built-in browser, if one is open or open is true. */
  browser(conversationId: ConversationId, options?: { open?: boolean }): Promise<BrowserPageHandle | undefined>;
}

export interface AppEvents {
  "session.created": { cwd: string; createdBy?: string; linkedFrom?: ConversationId };
  "session.renamed": { title: string };
  "session.archived": { archived: boolean };
  "message.sent": { by: string; submissionId: string; text: string; via?: string };
  /** session is the one that a subagent works for. */
  "run.started": { session: ConversationId };
  "run.ended": { session: ConversationId; outcome: "done" | "failed" | "aborted" };
}

export type AskField = {
  name: string;
  label: string;
  secret?: boolean;
  choices?: { label: string; description?: string }[];
  /** Several choices come back a line each. */
  multiple?: boolean;
  /** Takes words that are none of the choices. */
  other?: boolean;
};
/** With no fields it is a yes or a no. */
export type AskRequest = { conversationId: ConversationId; title: string; text?: string; fields?: readonly AskField[] };
export type AskAnswer = { by: string } & ({ answered: true; values: Record<string, string> } | { answered: false });
export type CommandRun = { conversationId: ConversationId; command: string; cwd: string };

export type BrowserTarget = { ref: string } | { label: string };
export type BrowserControl = {
  ref: string;
  role: string;
  name: string;
  /** An input's type, or the tag. */
  kind: string;
  disabled: boolean;
  value?: string;
  checked?: boolean;
};
export interface BrowserPageHandle {
  readonly url: string;
  readonly title: string;
  snapshot(): Promise<{ text: string; controls: BrowserControl[]; truncated: boolean }>;
  inspect(target: BrowserTarget): Promise<{ label: string; kind: string; editable: boolean; password: boolean }>;
  navigate(url: string): Promise<void>;
  click(target: BrowserTarget): Promise<{ label: string; navigated: boolean }>;
  type(target: BrowserTarget, text: string, options?: { submit?: boolean }): Promise<string>;
  /** Types what no approval may show. */
  fill(target: BrowserTarget, text: string): Promise<string>;
  select(target: BrowserTarget, option: string): Promise<string>;
  press(key: string): Promise<void>;
  scroll(target: BrowserTarget | undefined, by?: number): Promise<string>;
  waitFor(wanted: { text: string }): Promise<boolean>;
}

export interface ModelInfo {
  model: ModelRef;
  name: string;
  thinkingLevels: ModelThinkingLevel[];
  contextWindow: number;
  cost?: { input: number; output: number };
}

/** Makes outside text safe to put before a model. Tell the model that it is data. */
export interface SafeText {
  /** One line of at most max characters (120), in quotes that it cannot close. */
  quoted(text: string, max?: number): string;
  /** The same lines, with no closing tag left. */
  defang(text: string): string;
}

/** cwd is the source's folder unless given. The Assistant has none. */
export type LinkRequest = { title?: string; message: string; model?: string; thinking?: string; cwd?: string };
export type Link = { session: ConversationId; address: string };
/** The rest is there only when all who see the asking session see this one too. */
export type LinkedSession = { address: string; title?: string; cwd?: string; busy?: boolean; archived?: boolean };

/** A second call with the same key does nothing, and returns what the first did. Use `${api.taskId}:${api.callId}`. */
export interface LinkedSessions {
  start(source: ConversationId, request: LinkRequest, key: string): Promise<Link>;
  send(source: ConversationId, request: { to: string; message: string; steer?: boolean }, key: string): Promise<void>;
  list(source: ConversationId): Promise<LinkedSession[]>;
  /** These two are for a session that source has started. */
  stop(source: ConversationId, request: { to: string }, key: string): Promise<void>;
  archive(source: ConversationId, request: { to: string; archived?: boolean }, key: string): Promise<void>;
}

export type WebMethod = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
/** Accepted and unused: only the owner has the window. */
export type WebAccess = "owner" | "steer" | "view";
export type SettingValue = string | number | boolean;
export type SettingField = { name: string; label: string; description?: string } & (
  | { type: "boolean"; default?: boolean }
  | { type: "text"; default?: string; placeholder?: string; secret?: boolean }
  | { type: "number"; default?: number; min?: number; max?: number }
  | { type: "choice"; default?: string; choices: { value: string; label: string }[] }
);

/** route, conversationRoute, command, client and settings work only while the module loads. */
export interface Web {
  readonly api: number;
  /** The file's name without its ending. */
  readonly module: string;
  /** What handle returns goes back as JSON. A part of path written :name matches any text. */
  route(
    method: WebMethod,
    path: string,
    handle: (request: WebRequest) => unknown,
    options?: { access?: WebAccess },
  ): void;
  /** options.conversation names the part of path that holds a session's id. */
  conversationRoute(
    method: WebMethod,
    path: string,
    handle: (request: ConversationWebRequest) => unknown,
    options: { conversation: string; access?: WebAccess },
  ): void;
  /** Adds /name. The name needs a dash. */
  command(name: string, command: Command): void;
  /** Names the browser module: a .js file, or a folder with an index.js, beside the module. */
  client(entry: string, options?: { access?: WebAccess }): void;
  settings(fields: readonly SettingField[]): void;
  setting(name: string): SettingValue | undefined;
  onSettings(listener: () => void): () => void;
  /** Sends to pocket.on. It never throws. */
  send(event: string, data?: unknown, options?: { to?: string }): void;
  /** An error to throw from a route or a command, whose message the person reads. */
  error(status: number, message: string): Error;
  /** Runs when this version goes. */
  onDispose(dispose: () => unknown): void;
}

interface Asked extends DocumentWriter {
  readonly user: Person;
  readonly signal: AbortSignal;
  readonly context: Context;
}

export type WebSession = { id: number; title: string; cwd: string; archived: boolean; updatedAt: number };

export interface WebRequest extends Asked {
  readonly method: WebMethod;
  readonly params: Readonly<Record<string, string>>;
  readonly query: URLSearchParams;
  readonly body: Readonly<Record<string, unknown>>;
  sessions(): readonly WebSession[];
}

export interface ConversationWebRequest extends WebRequest {
  readonly conversation: {
    id: ConversationId;
    title: string;
    cwd: string;
    model?: ModelRef;
    thinkingLevel: ModelThinkingLevel;
  };
  readonly linkedSessions: {
    start(request: LinkRequest, key: string): Promise<Link>;
    list(): Promise<(LinkedSession & { conversationId: ConversationId })[]>;
  };
}

export interface CommandContext extends Asked {
  /** Before a session's first message, reading this makes the session. */
  readonly conversationId: ConversationId;
  readonly cwd: string;
}

export type CommandResult = { type: "toast"; level: NoticeLevel; message: string } | { type: "card"; output: string };

export interface Command {
  description: string;
  args?: string;
  /** A guest may run a "conversation" command in a session that they can write to. "global" is the owner's. */
  scope: "conversation" | "global";
  handler(args: string, context: CommandContext): Later<CommandResult>;
}

/** What html and h make. */
export type View = object | string | number | boolean | null | undefined;
export type Component<Props = object> = (props: Props) => View;
export type Action = { page: string } | { sheet: string } | { panel: string } | { run(): unknown };
type Icon = { icon?: string; iconPath?: string };
export type RailSpec = Action & Icon & { id: string; title: string; badge?: number | string | null | false };
export type MenuSpec = Action & { id: string; label: string; hint?: string };
export type LauncherSpec = Action & Icon & { id: string; label: string; detail?: string; keywords?: string[] };
export type PageProps = { pocket: Pocket; close(): void };
export type PageSpec = { id: string; title: string; component: Component<PageProps> };
export type SheetSpec<Props = object> = {
  id: string;
  title: string;
  wide?: boolean;
  component: Component<Props & PageProps>;
};
export type PanelSpec = PageSpec & Icon & { badge?: RailSpec["badge"]; wide?: boolean };
export type StatusSpec = Partial<Action> & { id: string; text: string; title?: string; tone?: "warn" | "error" };
export type Reply = { id: string; text: string; conversationId: ConversationId };
/** A sheet gets the answer as its prop reply. */
export type ReplyActionSpec = Icon & { id: string; label: string } & (
    { run(reply: Reply): unknown } | { sheet: string }
  );
export type MessageInfo = {
  id: string;
  text: string;
  clipped: boolean;
  by: { id: string; name: string | null };
  at: number;
};
export type Added<Spec> = { update(change: Partial<Spec>): void; remove(): void };
export type ToolCallSpec<Args> = Icon & { tool: string; label(args: Args): string; subject?(args: Args): string };

/** The argument of a browser module's default export. h, html and the hooks are Preact's and htm's. */
export interface Pocket {
  readonly version: number;
  readonly module: string;
  readonly title: string;
  readonly pocketVersion: string;

  h(type: string | Component<never>, props?: object | null, ...children: View[]): View;
  html(strings: TemplateStringsArray, ...values: unknown[]): View;
  readonly Fragment: Component;
  useState<T>(initial: T | (() => T)): [T, (next: T | ((previous: T) => T)) => void];
  useReducer<State, Change>(
    reduce: (state: State, change: Change) => State,
    initial: State,
  ): [State, (change: Change) => void];
  useEffect(effect: () => void | (() => void), inputs?: readonly unknown[]): void;
  useLayoutEffect(effect: () => void | (() => void), inputs?: readonly unknown[]): void;
  useRef<T>(initial: T): { current: T };
  useMemo<T>(make: () => T, inputs: readonly unknown[]): T;
  useCallback<T>(callback: T, inputs: readonly unknown[]): T;

  readonly Icon: Component<{ name?: string; path?: string; size?: number }>;
  readonly Spinner: Component<{ label?: string }>;
  readonly Loader: Component<{ label?: string }>;
  readonly Markdown: Component<{ text: string }>;
  readonly Switch: Component<{ on: boolean; label: string; disabled?: boolean; onChange(): void }>;

  me(): Person | null;
  /** The session on screen. */
  conversationId(): number | null;
  openConversation(id: number | string): void;
  /** Calls the listener now, and whenever another session opens. Returns the function that stops. */
  onConversation(listener: (id: number | null) => unknown): () => void;
  /** What people wrote in the session on screen, oldest first. The before that it gives leads to the page before. */
  messages(options?: {
    before?: string | null;
    limit?: number;
    signal?: AbortSignal;
  }): Promise<{ conversationId: number | null; messages: MessageInfo[]; before: string | null }>;
  /** Scrolls to a message. */
  reveal(id: string): Promise<boolean>;
  /** Adds to the draft, on a new line unless inline. */
  insertText(text: string, options?: { inline?: boolean }): void;
  /** values has no secret: set names those that have one. */
  settings(): Promise<{ fields: SettingField[]; values: Record<string, SettingValue | null>; set: string[] }>;
  onSettings(run: () => unknown): () => void;
  /** Calls one of the module's routes: GET, or POST with a body. A refusal rejects with its message and status. */
  api<T = unknown>(path: string, body?: object, options?: { method?: WebMethod; signal?: AbortSignal }): Promise<T>;
  /** Hears web.send. Returns the function that stops. */
  on<T = unknown>(event: string, run: (data: T) => void): () => void;

  rail(spec: RailSpec): Added<RailSpec>;
  menu(spec: MenuSpec): Added<MenuSpec>;
  launcher(spec: LauncherSpec): Added<LauncherSpec>;
  page(spec: PageSpec): Added<PageSpec>;
  sheet<Props = object>(spec: SheetSpec<Props>): Added<SheetSpec<Props>>;
  /** Comes with a button in the session's top bar. */
  panel(spec: PanelSpec): Added<PanelSpec>;
  topbar(spec: RailSpec): Added<RailSpec>;
  composerButton(spec: RailSpec): Added<RailSpec>;
  status(spec: StatusSpec): Added<StatusSpec>;
  replyAction(spec: ReplyActionSpec): Added<ReplyActionSpec>;
  /** Hides or orders what modules have added, each named ext:MODULE:ID. */
  arrange(
    slot: "topbar" | "status" | "places" | "composer" | "reply",
    how: { hide?: string[]; order?: string[] },
  ): { remove(): void };
  /** Words the calls of one of the module's tools in a transcript. */
  toolCall<Args = Record<string, unknown>>(spec: ToolCallSpec<Args>): { remove(): void };
  openPage(id: string): void;
  closePage(): void;
  openSheet(id: string, props?: object): void;
  closeSheet(): void;
  openPanel(id: string): void;
  closePanel(): void;
  notify(level: NoticeLevel, message: string): void;
  /** Loads a stylesheet from the browser module's folder. */
  style(path: string): void;
  onDispose(dispose: () => void): void;
}
