// The packages that a drop-in can import by name. Sidepocket writes this file; edits are lost.

declare module "@earendil-works/pi-ai" {
  /** A JSON Schema that describes values of the type T. */
  export interface TSchema<T = unknown> {
    readonly static?: T;
  }
  export interface TOptional<T> extends TSchema<T> {
    readonly optional: true;
  }
  export type Static<S> = S extends TSchema<infer T> ? T : never;
  export type Properties = Record<string, TSchema>;
  export type Shape<P extends Properties> = {
    [K in keyof P as P[K] extends TOptional<unknown> ? never : K]: Static<P[K]>;
  } & { [K in keyof P as P[K] extends TOptional<unknown> ? K : never]?: Static<P[K]> };
  /** Any keyword of JSON Schema, such as description, minimum or maxLength. */
  export type Options = Record<string, unknown>;

  export const Type: {
    String(options?: Options): TSchema<string>;
    Number(options?: Options): TSchema<number>;
    Integer(options?: Options): TSchema<number>;
    Boolean(options?: Options): TSchema<boolean>;
    Null(options?: Options): TSchema<null>;
    Any(options?: Options): TSchema;
    Unknown(options?: Options): TSchema;
    Unsafe<T>(schema: Options): TSchema<T>;
    Readonly<S extends TSchema>(schema: S): S;
    Optional<T>(schema: TSchema<T>): TOptional<T>;
    Literal<const T extends string | number | boolean>(value: T, options?: Options): TSchema<T>;
    Enum<const T extends string | number>(values: Record<string, T> | readonly T[], options?: Options): TSchema<T>;
    Array<T>(items: TSchema<T>, options?: Options): TSchema<T[]>;
    Tuple<S extends TSchema[]>(items: [...S], options?: Options): TSchema<{ [K in keyof S]: Static<S[K]> }>;
    Record<T>(key: TSchema<string>, value: TSchema<T>, options?: Options): TSchema<Record<string, T>>;
    Union<S extends TSchema[]>(choices: [...S], options?: Options): TSchema<Static<S[number]>>;
    Intersect<A, B>(parts: [TSchema<A>, TSchema<B>], options?: Options): TSchema<A & B>;
    Object<P extends Properties>(properties: P, options?: Options): TSchema<Shape<P>>;
    Partial<T>(schema: TSchema<T>, options?: Options): TSchema<Partial<T>>;
    Pick<T, K extends keyof T>(schema: TSchema<T>, keys: K[], options?: Options): TSchema<Pick<T, K>>;
    Omit<T, K extends keyof T>(schema: TSchema<T>, keys: K[], options?: Options): TSchema<Omit<T, K>>;
  };
  export function StringEnum<const T extends string>(values: readonly T[], options?: Options): TSchema<T>;

  export type ModelThinkingLevel = "off" | "minimal" | "low" | "medium" | "high" | "xhigh" | "max";
  export type TextContent = { type: "text"; text: string };
  /** data is base64. */
  export type ImageContent = { type: "image"; data: string; mimeType: string };
  export type ThinkingContent = { type: "thinking"; thinking: string };
  export type ToolCall = { type: "toolCall"; id: string; name: string; arguments: Record<string, unknown> };
  export type UserMessage = { role: "user"; content: string | (TextContent | ImageContent)[]; timestamp?: number };
  export type AssistantMessage = {
    role: "assistant";
    content: (TextContent | ThinkingContent | ToolCall)[];
    provider: string;
    model: string;
  };
  export type ToolResultMessage = {
    role: "toolResult";
    toolCallId: string;
    toolName: string;
    content: (TextContent | ImageContent)[];
    isError: boolean;
  };
  export type Message = UserMessage | AssistantMessage | ToolResultMessage;
}

declare module "@earendil-works/pi-schema" {
  import type { Options, Properties, Shape, TSchema, Type } from "@earendil-works/pi-ai";

  /** An object that takes no other properties, unless it is open. */
  export function obj<P extends Properties>(properties: P, options?: Options & { open?: boolean }): TSchema<Shape<P>>;
  export const str: typeof Type.String;
  export const num: typeof Type.Number;
  export const int: typeof Type.Integer;
  export const bool: typeof Type.Boolean;
  export const arr: typeof Type.Array;
  export const opt: typeof Type.Optional;
  export const union: typeof Type.Union;
}

declare module "@earendil-works/pi-durable/env" {
  export type Result<T> = { ok: true; value: T } | { ok: false; error: Error & { code: string } };
  export function ok<T>(value: T): Result<T>;
  export function err(error: Error): Result<never>;
  export function getOrThrow<T>(result: Result<T>): T;
  export function getOrUndefined<T>(result: Result<T>): T | undefined;

  type Tried<T = void> = Promise<Result<T>>;
  export type FileInfo = {
    name: string;
    path: string;
    kind: "file" | "directory" | "symlink";
    size: number;
    mtimeMs: number;
  };
  /** A session's folder, behind the gate, the sandbox and Undo. It never throws, and for a section it only reads. */
  export interface ExecutionEnv {
    readonly id: string;
    readonly cwd: string;
    /** timeout is in seconds. */
    exec(
      command: string | string[],
      options?: { cwd?: string; env?: Record<string, string>; timeout?: number; onOutput?(text: string): void },
    ): Tried<{ exitCode: number }>;
    absolutePath(path: string): Tried<string>;
    joinPath(parts: string[]): Tried<string>;
    canonicalPath(path: string): Tried<string>;
    exists(path: string): Tried<boolean>;
    fileInfo(path: string): Tried<FileInfo>;
    listDir(path: string): Tried<FileInfo[]>;
    readTextFile(path: string): Tried<string>;
    readTextLines(path: string, options?: { maxLines?: number }): Tried<string[]>;
    readBinaryFile(path: string): Tried<Uint8Array>;
    writeFile(path: string, content: string | Uint8Array): Tried;
    appendFile(path: string, content: string | Uint8Array): Tried;
    createDir(path: string, options?: { recursive?: boolean }): Tried;
    renameFile(from: string, to: string): Tried;
    remove(path: string, options?: { recursive?: boolean; force?: boolean }): Tried;
  }
}

/** The app's own tools, to give to wrapTool. */
declare module "@earendil-works/pi-durable/tools" {
  import type { Tool } from "@earendil-works/pi-durable";

  export function createBashTool(): Tool<{ command: string }>;
  export function createReadTool(): Tool<{ path: string }>;
  export function createWriteTool(): Tool<{ path: string; content: string }>;
  export function createEditTool(): Tool<{ path: string }>;
}

declare module "@earendil-works/pi-durable" {
  import type { ExecutionEnv } from "@earendil-works/pi-durable/env";
  import type {
    AssistantMessage,
    ImageContent,
    Message,
    ModelThinkingLevel,
    TextContent,
    ToolCall,
    TSchema,
  } from "@earendil-works/pi-ai";

  type Later<T> = T | Promise<T>;
  export type ConversationId = number;
  export type ModelRef = { provider: string; modelId: string };
  export interface Context {
    /** Aborts when the work is stopped, and never after it has answered. */
    readonly abortSignal: AbortSignal;
  }

  export interface DocDefinition<T> {
    /** Name it x.MODULE.NAME: every module that uses a kind shares its data. */
    kind: string;
    version: number;
    /** "conversation" is one value for each session, and "session" one for the whole app. */
    scope: "conversation" | "session";
    initial(): T;
    /** Turns a value of an older version into one of this version. */
    migrate?(stored: unknown, fromVersion: number): T;
    /** Accepted and unused: only the latest value is kept. */
    history?: string;
    /** With "current", a fork of the session starts with a copy. */
    fork?: "current" | "initial";
  }
  export interface Doc<T> {
    readonly definition: DocDefinition<T>;
  }
  export function defineDoc<T extends object>(definition: DocDefinition<T>): Doc<T>;
  /** A document for each key, which follows the session's id in doc and snapshot. */
  export const defineDocFamily: typeof defineDoc;
  /** To be read only. */
  export const AgentDoc: Doc<Agent>;
  export interface Tx {
    createTask<Input>(task: DurableTask<Input>, input: Input, options?: TaskOptions): Promise<number>;
    /** A draft to change in place. */
    doc<T>(doc: Doc<T>, conversationId?: ConversationId, key?: string): Promise<T>;
  }
  export interface DocumentReader {
    /** Undefined before the first write. */
    snapshot<T>(doc: Doc<T>, conversationId?: ConversationId | Context, key?: string | Context): Promise<T | undefined>;
  }
  export interface DocumentWriter extends DocumentReader {
    /** Saves all the drafts when change returns, and none when it throws. change may run again, and must not commit. */
    commit<T>(change: (tx: Tx) => Later<T>, context?: Context): Promise<T>;
  }

  export interface Agent {
    readonly cwd: string;
    readonly model?: ModelRef;
    readonly thinkingLevel: ModelThinkingLevel;
    readonly tools: readonly { name: string; description: string }[];
  }
  export type Model = { provider: string; id: string; name: string; contextWindow: number; reasoning: boolean };
  /** The session's model and those allowed for subagents. The session pays. */
  export interface Models {
    getModel(provider: string, modelId: string): Model | undefined;
    complete(
      model: Model,
      request: { systemPrompt?: string; messages: readonly Message[] },
      options?: { reasoning?: ModelThinkingLevel; maxTokens?: number; signal?: AbortSignal },
    ): Promise<AssistantMessage & { stopReason: "stop" | "length" | "aborted" | "error"; errorMessage?: string }>;
  }
  export interface Conversation {
    /** A repeated requestId posts nothing again. */
    submit(input: {
      type: "input";
      content: string;
      whenBusy?: "followUp" | "steer" | "reject";
      requestId?: string;
    }): Promise<unknown>;
  }
  /** What a tool, a hook and a task have alike. */
  export interface Reach extends DocumentReader {
    readonly models: Models;
    now(): number;
    conversation(id: ConversationId, context?: Context): Promise<Conversation | undefined>;
    getTask(id: number, context?: Context): Promise<TaskRecord | undefined>;
    waitForTask(id: number, context?: Context): Promise<TaskRecord>;
    readonly conversationId: ConversationId;
    readonly taskId: number;
    agent(context?: Context): Promise<Agent>;
    /** A value that a replay finds again. The first one stored stays. */
    memo<T>(name: string, context: Context): Promise<T | undefined>;
    memo<T>(name: string, value: T, context: Context): Promise<T>;
  }
  export interface HookApi extends Reach, DocumentWriter {
    readonly env: ExecutionEnv;
    /** Calls one of the session's tools, as the model would. */
    executeTool(name: string, args: object, context?: Context): Promise<Required<ToolResult>>;
    /** With a key, a call that runs again finds the task that it made. */
    createTask<Input>(
      task: DurableTask<Input>,
      input: Input,
      options?: TaskOptions & { key?: string },
    ): Promise<number>;
  }
  export interface ToolApi extends HookApi {
    /** With taskId, the same when the call runs again after a restart. */
    readonly callId: string;
    /** Shows text while the call runs. It is the result when execute returns none. */
    output(chunk: string | Uint8Array): void;
  }
  export interface ToolResult {
    output?: readonly (TextContent | ImageContent)[];
    /** The older name of output. */
    content?: readonly (TextContent | ImageContent)[];
    isError?: boolean;
  }
  export interface Tool<Args = unknown> {
    name: string;
    description: string;
    parameters: TSchema<Args>;
    /** "safe" runs the call again when a restart cut it off. */
    replay?: "safe" | "unsafe";
    /** readOnlyHint is your promise that the tool changes nothing, which lets it run in Plan mode. */
    annotations?: { readOnlyHint?: boolean };
    execute(args: Args, api: ToolApi, context: Context): Later<ToolResult | void>;
  }
  export function defineTool<Args>(tool: Tool<Args>): Tool<Args>;
  export interface Wrap {
    readonly tool: string;
  }
  /** Puts another tool in a tool's place. The gate judges each call that it makes of the first. */
  export function wrapTool<Args>(tool: Tool<Args>, wrapper: (inner: Tool<Args>) => Tool<Args>): Wrap;

  export type Checkpoint = { phase: string; [value: string]: unknown };
  export type Outcome = { status: string; result?: unknown; error?: { message: string } };
  export type TaskState =
    | { status: "running"; checkpoint: Checkpoint }
    | { status: "sleeping"; checkpoint: Checkpoint; until: number }
    | { status: "waiting"; checkpoint: Checkpoint; on: number[]; policy?: "any" | "failFast" }
    | { status: "terminal"; outcome: Outcome };
  export type TaskRecord = { id: number; kind: string; input: unknown; state: TaskState | { status: "pending" } };
  /** Stop aborts a session's tasks, but for those in the background. */
  export type TaskOptions = { conversationId?: ConversationId; background?: boolean };
  export interface TaskRuntime extends Reach {
    readonly signal: AbortSignal;
    env(): Promise<ExecutionEnv>;
    /** Saves the drafts, and the next state if change returns one, in one write. */
    commit(change: (tx: Tx, current: TaskRecord) => Later<TaskState | void>, context?: Context): Promise<void>;
    sleepUntil(time: number, checkpoint: Checkpoint): Promise<void>;
    outcomes(ids: number[]): Promise<(Outcome | undefined)[]>;
  }
  type Phase<Input> = (
    task: { id: number; input: Input; state: { checkpoint: Checkpoint } },
    runtime: TaskRuntime,
    context: Context,
  ) => unknown;
  export interface TaskDefinition<Input> {
    name: string;
    version: number;
    initial(input: Input): Checkpoint;
    /** Each must commit a next state. One that a kill or a reload cuts off runs again. */
    phases: Record<string, Phase<Input>>;
    abort?: Phase<Input>;
    migrate?(input: unknown, checkpoint: Checkpoint, fromVersion: number): { input: Input; checkpoint: Checkpoint };
  }
  export interface DurableTask<Input> {
    readonly definition: TaskDefinition<Input>;
  }
  export function defineTask<Input>(definition: TaskDefinition<Input>): DurableTask<Input>;

  export interface SectionInput {
    readonly conversationId: ConversationId;
    readonly agent: Agent;
    readonly read: DocumentReader;
    readonly env: ExecutionEnv;
  }
  export interface Section {
    readonly key: string;
  }
  /** A part of the system prompt, between <key> tags unless tag is false. undefined leaves it out. */
  export function section(
    key: string,
    render: (input: SectionInput, context: Context) => Later<string | undefined>,
    options?: { tag?: boolean },
  ): Section;

  export interface ToolHooks {
    beforeTool(
      call: ToolCall,
      api: HookApi,
      context: Context,
    ): Later<{ block?: string; arguments?: Record<string, unknown> } | void>;
    afterTool(call: ToolCall, result: Required<ToolResult>, api: HookApi, context: Context): Later<ToolResult | void>;
  }
  export interface GenerationHooks {
    /** What it returns is used for this request only. */
    beforeRequest(
      request: { messages: readonly Message[] },
      api: HookApi,
      context: Context,
    ): Later<{ messages: readonly Message[] } | void>;
    beforeProviderRequest(
      request: { model: Model; payload: Record<string, unknown> },
      api: HookApi,
      context: Context,
    ): Later<{ payload: object } | void>;
    afterResponse(message: AssistantMessage, api: HookApi, context: Context): Later<void>;
    onYield(
      answer: AssistantMessage,
      api: HookApi,
      context: Context,
    ): Later<{ continue: string | TextContent[] } | void>;
  }
  export interface Task<Hooks> {
    readonly hooks?: Hooks;
  }
  export interface Hook {
    readonly handlers: object;
  }
  export const ToolTask: Task<ToolHooks>;
  export const GenerationTask: Task<GenerationHooks>;
  export function hook<Hooks>(task: Task<Hooks>, handlers: NoInfer<Partial<Hooks>>): Hook;

  export interface Extension {
    name: string;
    tools?: readonly Tool[];
    sections?: readonly Section[];
    hooks?: readonly Hook[];
    tasks?: readonly { definition: object }[];
    wraps?: readonly Wrap[];
  }
  export function defineExtension(extension: Extension): Extension;
}
