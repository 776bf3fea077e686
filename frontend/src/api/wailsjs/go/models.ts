export namespace agent {
	
	export interface Access {
	    Read: string[];
	    Write: string[];
	    Ports: number[];
	    Keys: boolean;
	    Outside: boolean;
	}
	export interface Question {
	    kind: string;
	    text: string;
	    from?: string;
	    subject?: string;
	    options?: string[];
	    hidden?: boolean;
	    capability?: string;
	    phone?: string;
	    picture?: string;
	    always?: string;
	}
	export interface Effect {
	    kind: string;
	    path?: string;
	    command?: string;
	    description?: string;
	    confined?: boolean;
	    target?: string;
	    looks?: boolean;
	    diff?: string;
	    question?: Question;
	}
	export interface Location {
	    latitude: number;
	    longitude: number;
	}
	export interface Price {
	    input: number;
	    output: number;
	    cacheRead: number;
	    cacheWrite: number;
	    tiers?: Price[];
	    inputTokensAbove?: number;
	}
	export interface ModelInfo {
	    ref: string;
	    provider: string;
	    name: string;
	    window: number;
	    maxOutput: number;
	    vision: boolean;
	    tools: boolean;
	    thinking: string[];
	    price?: Price;
	    local: boolean;
	}
	
	
	export interface Target {
	    Path: string;
	    Names: string[];
	}
	export interface Reach {
	    Writes: string[];
	    Destroys: Target[];
	    Complete: boolean;
	    Arrivals: string[];
	    Known: boolean;
	    Git: string[][];
	}
	export interface SlashCommand {
	    name: string;
	    usage: string;
	    description: string;
	}

}

export namespace bindings {
	
	export interface About {
	    version: string;
	    dataDir: string;
	    home: string;
	}
	export interface Destination {
	    screen: string;
	    session: number;
	}
	export interface OutgoingFile {
	    name: string;
	    base64: string;
	}
	export interface Outgoing {
	    key: string;
	    text: string;
	    pictures: string[];
	    files?: OutgoingFile[];
	    steer: boolean;
	}
	
	export interface PocketFacts {
	    me: people.Person;
	    pocketVersion: string;
	}

}

export namespace browser {
	
	export interface Changed {
	    session: number;
	}
	export interface Dialog {
	    message: string;
	    prompt: boolean;
	    default: string;
	}
	export interface Input {
	    kind: string;
	    text?: string;
	    x?: number;
	    y?: number;
	    right?: number;
	    down?: number;
	    clicks?: number;
	}
	export interface State {
	    enabled: boolean;
	    running: boolean;
	    address: string;
	    loading: boolean;
	    held: boolean;
	    dialog?: Dialog;
	    remark: string;
	}

}

export namespace catalog {
	
	export interface Cost {
	    input?: number;
	    output?: number;
	    cacheRead?: number;
	    cacheWrite?: number;
	    inputTokensAbove?: number;
	    tiers?: Cost[];
	}

}

export namespace changes {
	
	export interface Changed {
	    session: number;
	}
	export interface File {
	    path: string;
	    status: string;
	    added: number;
	    removed: number;
	    binary: boolean;
	    undone: boolean;
	    doubtful?: boolean;
	}
	export interface Kept {
	    files: number;
	    folder: string;
	}
	export interface Left {
	    path: string;
	    reason: string;
	}
	export interface Move {
	    from: string;
	    to: string;
	}
	export interface Outcome {
	    turn: number;
	    restored: string[];
	    deleted: string[];
	    moved: Move[];
	    left: Left[];
	    kept: string;
	}
	export interface Request {
	    session: number;
	    turn: number;
	    paths: string[];
	    redo: boolean;
	}
	export interface Turn {
	    id: number;
	    createdAt: number;
	    files: File[];
	    subagent?: number;
	    incomplete: string;
	}

}

export namespace doctor {
	
	export interface Finding {
	    name: string;
	    ok: boolean;
	    optional: boolean;
	    detail: string;
	}

}

export namespace extension {
	
	export interface Choice {
	    value: string;
	    label: string;
	}
	export interface Event {
	    module: string;
	    event: string;
	    data: string;
	}
	export interface SettingField {
	    name: string;
	    label: string;
	    description: string;
	    type: string;
	    placeholder: string;
	    secret: boolean;
	    min?: number;
	    max?: number;
	    choices: Choice[];
	    value: string;
	    set: boolean;
	}
	export interface Info {
	    name: string;
	    title: string;
	    description: string;
	    file: string;
	    builtin: boolean;
	    enabled: boolean;
	    state: string;
	    error: string;
	    missing: string[];
	    tools: string[];
	    commands: string[];
	    settings: SettingField[];
	    client: boolean;
	    version: number;
	}
	export interface Response {
	    status: number;
	    body: string;
	}
	
	export interface SettingsChanged {
	    module: string;
	}

}

export namespace files {
	
	export interface Found {
	    path: string;
	    stamp: string;
	}
	export interface Listing {
	    names: string[];
	    more: number;
	    stamp: string;
	}
	export interface View {
	    kind: string;
	    stamp: string;
	    size: number;
	    text: string;
	    rows: string[][];
	    sheets: string[];
	    pages: number;
	    note: string;
	    key: boolean;
	    opens: boolean;
	    edits: boolean;
	}

}

export namespace gallery {
	
	export interface Author {
	    name: string;
	}
	export interface Change {
	    name: string;
	    kind: string;
	    size: number;
	    binary: boolean;
	    text: string;
	    diff: string;
	}
	export interface File {
	    name: string;
	    sha256: string;
	    size: number;
	}
	export interface Source {
	    repo: string;
	    commit: string;
	    path: string;
	}
	export interface Entry {
	    name: string;
	    title: string;
	    description: string;
	    tags: string[];
	    author: Author;
	    version: string;
	    source: Source;
	    files: File[];
	    pocketApi: number;
	}
	
	export interface Index {
	    entries: Entry[];
	    leftOut: string[];
	}
	export interface Installed {
	    name: string;
	    version: string;
	    source: Source;
	    edited: string[];
	    revoked: string;
	}
	export interface Review {
	    id: string;
	    entry: Entry;
	    replaces: Source;
	    files: Change[];
	    edited: string[];
	    usage: usage.Report;
	}

}

export namespace githubwatch {
	
	export interface Account {
	    baseUrl: string;
	    site: string;
	    login: string;
	}
	export interface Watch {
	    id: number;
	    session: number;
	    sessionTitle: string;
	    name: string;
	    number: number;
	    title: string;
	    url: string;
	    events: string[];
	    instructions: string;
	    anyone: boolean;
	    messages: number;
	    maxMessages: number;
	    waiting: number;
	    lookedAt: number;
	    ended: string;
	    paused: string;
	    problem: string;
	}

}

export namespace goal {
	
	export interface Changed {
	    session: number;
	}
	export interface Goal {
	    session: number;
	    command: string;
	    state: string;
	    checks: number;
	    mostChecks: number;
	}

}

export namespace guard {
	
	export interface Answer {
	    allow: boolean;
	    scope: string;
	    note: string;
	    text?: string;
	    secret?: string;
	    file?: string;
	    location?: agent.Location;
	}
	export interface Approval {
	    id: string;
	    session: number;
	    requester?: string;
	    title: string;
	    folder: string;
	    call: message.Call;
	    summary: string;
	    effect: agent.Effect;
	    reason: string;
	    scopes?: string[];
	    prefix?: string;
	    midway?: boolean;
	    deadline?: number;
	}
	export interface Changed {
	    session: number;
	    approvals: Approval[];
	}
	export interface Grant {
	    id: number;
	    command: string;
	    prefix?: boolean;
	    access?: string;
	    kind?: string;
	    folder: string;
	    session: number;
	    createdAt: number;
	}

}

export namespace main {
	
	export interface Events {
	    approvals: guard.Changed;
	    background: unknown;
	    browser: browser.Changed;
	    changes: changes.Changed;
	    deleted: session.Deleted;
	    devices: phone.DeviceList;
	    ended: session.Ended;
	    entry: session.Entry;
	    extensionEvent: extension.Event;
	    extensionSettings: extension.SettingsChanged;
	    extensions: unknown;
	    goal: goal.Changed;
	    lessons: unknown;
	    limits: spend.LimitsChanged;
	    live: session.Live;
	    mcp: unknown;
	    navigate: bindings.Destination;
	    notice: notice.Notice;
	    notices: notice.ListChanged;
	    people: people.Changed;
	    phoneUse: phone.Use;
	    providers: unknown;
	    pull: model.PullProgress;
	    queue: session.Queue;
	    routines: unknown;
	    schedules: unknown;
	    session: session.Session;
	    setting: setting.Changed;
	    spawned: session.Spawned;
	    todo: todo.Changed;
	    toolsDownload: phone.ToolsProgress;
	    watches: unknown;
	    workspace: workspace.Changed;
	    worktrees: unknown;
	}

}

export namespace mcpclient {
	
	export interface Need {
	    name: string;
	    about: string;
	    known: boolean;
	    secret: boolean;
	}
	export interface Candidate {
	    key: string;
	    name: string;
	    app: string;
	    file: string;
	    project: string;
	    runs: string;
	    needs: Need[];
	    problem: string;
	}
	export interface Client {
	    id?: string;
	    secret?: string;
	    port?: number;
	    scopes?: string;
	}
	export interface Pair {
	    name: string;
	    value: string;
	    secret?: boolean;
	    kept?: number;
	}
	export interface Config {
	    name: string;
	    command: string;
	    args: string[];
	    dir: string;
	    env: Pair[];
	    url: string;
	    headers: Pair[];
	    sse?: boolean;
	    client: Client;
	    values: Pair[];
	    disabled?: boolean;
	}
	export interface Found {
	    servers: Candidate[];
	    problems: string[];
	}
	export interface Mention {
	    value: string;
	    name: string;
	}
	
	export interface Tool {
	    name: string;
	    description: string;
	    readOnly: boolean;
	    skipped: string;
	}
	export interface Server {
	    id: number;
	    name: string;
	    remote: boolean;
	    place: string;
	    enabled: boolean;
	    state: string;
	    problem: string;
	    log: string;
	    tools: Tool[];
	    prompts: string[];
	    resources: number;
	    signedIn: boolean;
	}
	export interface Overview {
	    on: boolean;
	    servers: Server[];
	    searched: boolean;
	}
	
	

}

export namespace memory {
	
	export interface Lesson {
	    id: number;
	    project: string;
	    text: string;
	}
	export interface Passage {
	    path: string;
	    firstLine: number;
	    lastLine: number;
	    text: string;
	}

}

export namespace message {
	
	export interface Brought {
	    session: number;
	    name: string;
	    file: string;
	    picture?: string;
	}
	export interface Call {
	    id: string;
	    name: string;
	    arguments: string;
	    rejected?: string;
	}
	export interface Card {
	    kind: string;
	    subject: string;
	}
	export interface File {
	    id: string;
	}
	export interface Image {
	    mime: string;
	    file?: string;
	}
	export interface Seen {
	    path: string;
	    hash: string;
	    encoding?: string;
	    after?: number;
	    until?: number;
	}
	export interface Result {
	    callId: string;
	    name: string;
	    isError?: boolean;
	    diff?: string;
	    card?: Card;
	}
	export interface Report {
	    session: number;
	    title: string;
	    stage: string;
	    subagent?: boolean;
	    reason?: string;
	    files?: Brought[];
	}
	export interface Part {
	    kind: string;
	    text?: string;
	    image?: Image;
	    call?: Call;
	    source?: string;
	    file?: File;
	    opaque?: unknown;
	}
	export interface Message {
	    role: string;
	    parts: Part[];
	    sender?: string;
	    front?: string;
	    via?: string;
	    report?: Report;
	    model?: string;
	    result?: Result;
	    fault?: string;
	    keep?: number;
	    seen?: Seen[];
	    meta?: unknown;
	}
	
	
	

}

export namespace model {
	
	export interface Choice {
	    model: string;
	    thinking: string;
	}
	export interface Override {
	    window?: number;
	    vision?: boolean;
	    price?: catalog.Cost;
	}
	export interface PlanAccount {
	    id: string;
	    label: string;
	    active: boolean;
	    signedIn: boolean;
	}
	export interface Provider {
	    id: string;
	    name: string;
	    origin: string;
	    baseUrl: string;
	    ready: boolean;
	    keySource: string;
	    keyVariable: string;
	    keyUrl: string;
	    hint: string;
	    browserSignIn: string;
	    problem: string;
	    modelCount: number;
	    listedAt: number;
	    workspace: string;
	    planAccounts?: PlanAccount[];
	}
	export interface PullProgress {
	    name: string;
	    status: string;
	    completed: number;
	    total: number;
	}
	export interface SubagentModel {
	    ref: string;
	    problem: string;
	}
	export interface Suggestion {
	    name: string;
	    gigabytes: number;
	    description: string;
	}

}

export namespace notice {
	
	export interface ListChanged {
	    withdrawn?: string[];
	}
	export interface Notice {
	    id: number;
	    level: string;
	    message: string;
	    session: number;
	    topic?: string;
	    count: number;
	    seen: boolean;
	    createdAt: number;
	    quiet: boolean;
	}

}

export namespace people {
	
	export interface Changed {
	    redeemed?: string;
	}
	export interface Invitation {
	    id: string;
	    code: string;
	    role: string;
	    expiresAt: number;
	    limit?: number;
	}
	export interface Member {
	    id: string;
	    name: string;
	    role: string;
	    sessions: number[];
	    phones: string[];
	    extensions: string[];
	}
	export interface Person {
	    id: string;
	    name: string;
	    role: string;
	}

}

export namespace phone {
	
	export interface Checkup {
	    findings: doctor.Finding[];
	    report: string;
	}
	export interface Device {
	    serial: string;
	    name: string;
	    state: string;
	    emulator: boolean;
	    problem: string;
	    asciiOnly: boolean;
	    default: boolean;
	    hasPin: boolean;
	}
	export interface DeviceList {
	    devices: Device[];
	    problem: string;
	    adbFound: boolean;
	    absentDefault?: string;
	    absentWithPin?: string[];
	}
	export interface Spot {
	    x: number;
	    y: number;
	}
	export interface Input {
	    kind: string;
	    from?: Spot;
	    to?: Spot;
	    landscape?: boolean;
	    durationMs?: number;
	    text?: string;
	}
	
	export interface ToolsOffer {
	    address: string;
	    licence: string;
	    folder: string;
	    command: string;
	    scrcpy: string;
	}
	export interface ToolsProgress {
	    completed: number;
	    total: number;
	}
	export interface Use {
	    serial: string;
	    session: number;
	    paused: boolean;
	    away: boolean;
	    queued: number[];
	}

}

export namespace review {
	
	export interface Chosen {
	    path: string;
	    from?: string;
	    seen: string;
	    key?: boolean;
	}
	export interface Comment {
	    id: string;
	    path: string;
	    line: number;
	    removed: boolean;
	    quote: string;
	    text: string;
	}
	export interface Commit {
	    session: number;
	    message: string;
	    files: Chosen[];
	    hooks: string;
	}
	export interface Committed {
	    hash: string;
	    notice: string;
	    output: string;
	    choices?: string[];
	}
	export interface File {
	    path: string;
	    from?: string;
	    status: string;
	    added: number;
	    removed: number;
	    patch: string;
	    held?: string;
	    before?: string;
	    after?: string;
	    stamp?: string;
	    key?: boolean;
	    undone?: boolean;
	    doubtful?: boolean;
	    seen?: string;
	}
	export interface Comparison {
	    files: File[];
	    more: number;
	    branch: string;
	    base: string;
	}
	export interface Draft {
	    comments: Comment[];
	    message: string;
	}
	
	export interface Query {
	    session: number;
	    scope: string;
	    turn: number;
	    asked: string[];
	}
	export interface Suggestion {
	    message: string;
	    problem: string;
	}

}

export namespace routine {
	
	export interface Routine {
	    id: number;
	    task: string;
	    phone: string;
	    enabled: boolean;
	    runs: number;
	    updatedAt: number;
	    steps: string[];
	    replayed: number;
	}

}

export namespace schedule {
	
	export interface Preview {
	    rule: string;
	    runs: string[];
	    problem: string;
	    readings: string[];
	}
	export interface Schedule {
	    id: number;
	    session: number;
	    sessionTitle: string;
	    message: string;
	    rule: string;
	    when: string;
	    repeats: boolean;
	    zone: string;
	    paused: boolean;
	    nextAt: number;
	    next: string;
	    last: string;
	    outcome: string;
	    problem: string;
	    cutOffMinutes: number;
	    cautions: string[];
	}
	export interface Zone {
	    name: string;
	    problem: string;
	}

}

export namespace session {
	
	export interface Deleted {
	    session: number;
	}
	export interface Ended {
	    session: number;
	    title: string;
	    ok: boolean;
	    stopped: boolean;
	    text: string;
	    files?: message.Brought[];
	    quiet?: boolean;
	}
	export interface Entry {
	    id: number;
	    session: number;
	    message: message.Message;
	    createdAt: number;
	}
	export interface Hit {
	    session: number;
	    title: string;
	    entry: number;
	    role: string;
	    snippet: string;
	}
	export interface Live {
	    session: number;
	    seq: number;
	    append: boolean;
	    thinking: string;
	    text: string;
	    callId: string;
	    output: string;
	    status: string;
	    retryReason: string;
	    retryAt: number;
	}
	export interface Page {
	    entries: Entry[];
	    hasOlder: boolean;
	    hasNewer: boolean;
	}
	export interface Queued {
	    id: number;
	    text: string;
	    steer: boolean;
	    held: boolean;
	    from?: string;
	}
	export interface Queue {
	    session: number;
	    messages: Queued[];
	}
	
	export interface Receipt {
	    session: number;
	    reply: string;
	    card?: message.Card;
	}
	export interface Settings {
	    kind: string;
	    folder: string;
	    phone: string;
	    model: string;
	    thinking: string;
	    mode: string;
	}
	export interface Session {
	    id: number;
	    parent: number;
	    bond?: string;
	    creator?: string;
	    shared?: boolean;
	    title: string;
	    settings: Settings;
	    project?: string;
	    state: string;
	    unread: boolean;
	    archived: boolean;
	    pinned?: boolean;
	    cost: number;
	    unpriced: boolean;
	    familyCost?: number;
	    limit?: number;
	    heldBack?: string;
	    contextTokens: number;
	    contextWindow: number;
	    runEnded?: boolean;
	    createdAt: number;
	    updatedAt: number;
	}
	
	export interface Spawned {
	    session: number;
	    parent: number;
	    bond: string;
	}
	export interface Unsent {
	    text: string;
	    pictures: string[];
	}
	export interface View {
	    session: Session;
	    page: Page;
	    queue: Queue;
	    live: Live;
	}

}

export namespace setting {
	
	export interface Changed {
	    key: string;
	}

}

export namespace spend {
	
	export interface LimitsChanged {
	    session: number;
	}
	export interface Payer {
	    id: string;
	    name: string;
	    removed: boolean;
	    spent: number;
	    limit?: number;
	}
	export interface Share {
	    id: string;
	    name: string;
	    sum: Sum;
	}
	export interface Sum {
	    cost: number;
	    requests: number;
	    unpriced: number;
	    input: number;
	    cached: number;
	    output: number;
	}
	export interface Report {
	    total: Sum;
	    days: Share[];
	    sessions: Share[];
	    models: Share[];
	    people: Share[];
	}
	

}

export namespace telegram {
	
	export interface Invite {
	    invitation: people.Invitation;
	    link: string;
	}
	export interface Status {
	    bot: string;
	    problem: string;
	    accounts: Record<string, string>;
	}

}

export namespace todo {
	
	export interface Changed {
	    session: number;
	}
	export interface Item {
	    text: string;
	    status: string;
	}

}

export namespace tools {
	
	export interface Background {
	    id: number;
	    command: string;
	    state: string;
	    ending: string;
	    addresses: string[];
	}

}

export namespace usage {
	
	export interface Declaration {
	    kind: string;
	    names: string[];
	}
	export interface Report {
	    missing: string[];
	    declares: Declaration[];
	    problem: string;
	}

}

export namespace workspace {
	
	export interface Changed {
	    name: string;
	}
	export interface ToolSize {
	    name: string;
	    schemaChars: number;
	}
	export interface ToolSizes {
	    schemaChars: number;
	    entries: ToolSize[];
	}
	export interface SkillSize {
	    name: string;
	    path: string;
	    blockChars: number;
	}
	export interface SkillSizes {
	    promptChars: number;
	    entries: SkillSize[];
	}
	export interface FileStatus {
	    fileName: string;
	    originalChars: number;
	    includedChars: number;
	    included: boolean;
	    truncated: boolean;
	    missing: boolean;
	    budgetExhausted: boolean;
	    problem?: string;
	}
	export interface PromptSize {
	    chars: number;
	    workspaceContextChars: number;
	}
	export interface Report {
	    source: string;
	    promptMode: string;
	    maxCharsPerFile: number;
	    maxCharsTotal: number;
	    totalIncludedChars: number;
	    hookApplied: boolean;
	    systemPrompt: PromptSize;
	    files: FileStatus[];
	    skills: SkillSizes;
	    tools: ToolSizes;
	}
	export interface ContextView {
	    form: string;
	    report: Report;
	    file: string;
	    text: string;
	}
	export interface Document {
	    name: string;
	    text: string;
	    missing: boolean;
	    template: string;
	}
	
	export interface Profile {
	    userPreferredAddress: string;
	    assistantName: string;
	    assistantPersona: string;
	    userName: string;
	    timezone: string;
	    languagePreference: string;
	}
	
	
	
	
	

}

export namespace worktree {
	
	export interface Hunk {
	    yours: string;
	    theirs: string;
	}
	export interface Conflict {
	    path: string;
	    hunks: Hunk[];
	}
	
	export interface Place {
	    repository: boolean;
	    branch: string;
	    closed: boolean;
	}
	export interface Preview {
	    branch: string;
	    into: string;
	    origin: string;
	    files: string[];
	    commits: boolean;
	    left: string[];
	    conflicts: Conflict[];
	    resolving: boolean;
	    hooks: string[];
	    filters: string[];
	    obstacle: string;
	}
	export interface Request {
	    session: number;
	    way: string;
	    into: string;
	    message: string;
	    trusted: boolean;
	}
	export interface Worktree {
	    path: string;
	    project: string;
	    branch: string;
	    kept: string;
	    session: number;
	}

}

