import {
  Activity,
  AppWindow,
  Archive,
  BookMarked,
  BookOpen,
  Bot,
  CalendarClock,
  CircleStop,
  Eye,
  FilePen,
  FilePlus,
  FileText,
  Flag,
  Globe,
  Hourglass,
  Keyboard,
  List,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestionMark,
  MessageSquarePlus,
  MessagesSquare,
  Move,
  MoveVertical,
  Pointer,
  Repeat,
  ScrollText,
  Search,
  Send,
  ShieldQuestionMark,
  ShieldUser,
  Smartphone,
  SquareTerminal,
  UserPen,
  Users,
  Wrench,
} from "lucide-react";

import { parseObject } from "../api/json";
import { textOf } from "../api/message";
import { capitalise, plural } from "../ui/format";
import type { CallStep, Step } from "./rows";

/** How each sort of work is counted in a folded timeline. */
const tallies = {
  read: (count: number) => `read ${plural(count, "file")}`,
  search: (count: number) => `made ${plural(count, "search", "searches")}`,
  edit: (count: number) => `made ${plural(count, "edit")}`,
  command: (count: number) => `ran ${plural(count, "command")}`,
  phone: (count: number) => `took ${plural(count, "step")} on the phone`,
  app: (count: number) => `used the phone ${plural(count, "time")}`,
  browser: (count: number) => `took ${plural(count, "step")} in the browser`,
  web: (count: number) => `read ${plural(count, "web page")}`,
  look: (count: number) => `read ${plural(count, "list")}`,
  question: (count: number) => `asked you ${plural(count, "time")}`,
  todo: () => "kept its to-do list",
  other: (count: number) => `made ${plural(count, "other call")}`,
};

interface Tool {
  icon: LucideIcon;
  verb: string;
  work: keyof typeof tallies;
  /** The arguments that say what the call is about. */
  subject: string[];
}

const tools = new Map<string, Tool>([
  ["read", { icon: FileText, verb: "Read", work: "read", subject: ["path"] }],
  ["write", { icon: FilePlus, verb: "Write", work: "edit", subject: ["path"] }],
  ["edit", { icon: FilePen, verb: "Edit", work: "edit", subject: ["path"] }],
  ["search", { icon: Search, verb: "Search", work: "search", subject: ["pattern", "glob", "path"] }],
  ["bash", { icon: SquareTerminal, verb: "Run", work: "command", subject: ["command"] }],
  ["process", { icon: Activity, verb: "Process", work: "other", subject: ["action", "id", "input"] }],
  ["tap", { icon: Pointer, verb: "Tap the screen", work: "phone", subject: [] }],
  ["tap_element", { icon: Pointer, verb: "Tap the screen", work: "phone", subject: [] }],
  ["long_press", { icon: Pointer, verb: "Touch and hold", work: "phone", subject: [] }],
  ["swipe", { icon: MoveVertical, verb: "Swipe", work: "phone", subject: [] }],
  ["type_text", { icon: Keyboard, verb: "Type", work: "phone", subject: ["text"] }],
  ["fill", { icon: Keyboard, verb: "Fill in the form", work: "phone", subject: [] }],
  ["open", { icon: AppWindow, verb: "Open", work: "phone", subject: ["kind", "target"] }],
  ["scroll_to", { icon: MoveVertical, verb: "Scroll to", work: "phone", subject: ["text"] }],
  ["keyevent", { icon: Keyboard, verb: "Press", work: "phone", subject: ["keycode"] }],
  ["launch_app", { icon: AppWindow, verb: "Open", work: "phone", subject: ["appName"] }],
  ["run_routine", { icon: Repeat, verb: "Run a routine", work: "phone", subject: [] }],
  ["wait", { icon: Hourglass, verb: "Wait", work: "phone", subject: [] }],
  ["finish", { icon: Flag, verb: "Finish", work: "phone", subject: [] }],
  ["drag", { icon: Move, verb: "Drag", work: "phone", subject: [] }],
  ["read_list", { icon: List, verb: "Read the list", work: "look", subject: [] }],
  ["shell", { icon: SquareTerminal, verb: "Run on the phone", work: "command", subject: ["command"] }],
  ["run_script", { icon: ScrollText, verb: "Run script", work: "command", subject: ["script"] }],
  ["ask_user", { icon: MessageCircleQuestionMark, verb: "Ask you", work: "question", subject: ["question"] }],
  ["todo", { icon: ListChecks, verb: "Update the to-do list", work: "todo", subject: [] }],
  ["request_human_auth", { icon: ShieldUser, verb: "Hand over to you", work: "question", subject: ["instruction"] }],
  ["memory_search", { icon: Search, verb: "Search memory", work: "search", subject: ["query"] }],
  ["memory_get", { icon: BookOpen, verb: "Read memory", work: "read", subject: ["path"] }],
  ["memory", { icon: BookMarked, verb: "Memory", work: "other", subject: ["action", "text"] }],
  ["schedule", { icon: CalendarClock, verb: "Schedule", work: "other", subject: ["action", "when", "message"] }],
  ["start_task", { icon: Smartphone, verb: "Start a phone task", work: "other", subject: ["task"] }],
  ["phone", { icon: Smartphone, verb: "Phone", work: "app", subject: ["action", "with"] }],
  ["install_apk", { icon: Smartphone, verb: "Install", work: "phone", subject: ["name"] }],
  ["update_profile", { icon: UserPen, verb: "Update the profile", work: "other", subject: [] }],
  ["sessions", { icon: MessagesSquare, verb: "List sessions", work: "other", subject: [] }],
  ["session_read", { icon: MessagesSquare, verb: "Read session", work: "other", subject: ["id"] }],
  ["session_start", { icon: MessageSquarePlus, verb: "Start a session", work: "other", subject: ["message"] }],
  ["session_send", { icon: Send, verb: "Write to session", work: "other", subject: ["id", "message"] }],
  ["session_follow", { icon: Eye, verb: "Follow session", work: "other", subject: ["id"] }],
  ["session_stop", { icon: CircleStop, verb: "Stop session", work: "other", subject: ["id"] }],
  ["session_archive", { icon: Archive, verb: "Archive session", work: "other", subject: ["id"] }],
  ["approvals", { icon: ShieldQuestionMark, verb: "Approvals", work: "other", subject: ["action"] }],
  ["subagent", { icon: Bot, verb: "Subagent", work: "other", subject: ["action", "name"] }],
  ["browser", { icon: Globe, verb: "Browser", work: "browser", subject: ["url", "text", "key", "script", "path"] }],
  ["web_fetch", { icon: Globe, verb: "Read on the web", work: "web", subject: ["url"] }],
  ["mcp_search", { icon: Search, verb: "Find an MCP tool", work: "other", subject: ["query"] }],
  ["mcp_call", { icon: Wrench, verb: "MCP tool", work: "other", subject: ["tool"] }],
  ["team", { icon: Users, verb: "Team", work: "other", subject: ["action"] }],
]);

const browserVerbs = new Map(
  Object.entries({
    navigate: "Open",
    snapshot: "Read the page",
    screenshot: "Look at the page",
    click: "Click on the page",
    type: "Type",
    press: "Press",
    select: "Choose",
    scroll: "Scroll the page",
    wait: "Wait",
    evaluate: "Run in the page",
    console: "Read the console",
    back: "Go back",
    reload: "Reload the page",
    viewport: "Resize the page",
    upload: "Upload",
    save: "Save the download",
  }),
);

function toolOf({ call }: CallStep): Tool {
  // An MCP tool is server__tool to the model, and server/tool in approvals and Settings.
  return tools.get(call.name) ?? { icon: Wrench, verb: call.name.replace("__", "/"), work: "other", subject: [] };
}

export function hasFailed(step: Step): boolean {
  return step.kind === "call" && step.result?.message.result?.isError === true;
}

/** A command's last line, which only the note on a kept script follows. */
const cutShort = /(?:^|\n)\[(Stopped|Interrupted) before it finished\.\](?:\n\[(?:Kept as|The output could).*)?$/;

/** Why a call did not work, as the backend's result says, or "" when it did. "Not run" is denied, refused or dropped. */
export function setbackOf(step: Step): string {
  if (step.kind !== "call" || !step.result || !hasFailed(step)) return "";
  const text = textOf(step.result.message);
  if (/^Not (run|done):/.test(text)) return "Not run";
  if (text.startsWith("This call was interrupted,")) return "Interrupted";
  return cutShort.exec(text)?.[1] ?? "Failed";
}

interface CallLine {
  icon: LucideIcon;
  label: string;
  subject: string;
  /** The subject is a sentence, rather than a path or a command. */
  prose?: boolean;
  /** What the model says that a command is for. */
  purpose?: string;
}

/** A call in one line. */
export function describeCall(step: CallStep): CallLine {
  const { icon, verb, work, subject } = toolOf(step);
  // "Tapped Wi-Fi" says more than the call's arguments.
  if (work === "phone" && step.call.name !== "finish" && step.result && !hasFailed(step)) {
    return { icon, label: textOf(step.result.message).replace(/\.$/, ""), subject: "" };
  }
  if (step.aim) return { icon, label: step.aim, subject: "" };
  const fields = parseObject(step.call.arguments);
  const values = subject.map((name) => fields[name]).filter((v) => typeof v === "string" || typeof v === "number");
  const label = (work === "browser" && browserVerbs.get(String(fields.action))) || verb;
  const purpose = step.call.name === "bash" && typeof fields.description === "string" ? fields.description : "";
  return { icon, label, subject: oneLine(values.join(" ")), prose: work === "question", purpose: oneLine(purpose) };
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").slice(0, 300);
}

/** A timeline in one line, such as "Read 3 files, ran 1 command". It counts only what did happen. */
export function summarise(steps: Step[]): string {
  const counts = new Map<Tool["work"], number>();
  for (const step of steps) {
    if (step.kind !== "call" || !step.result || hasFailed(step)) continue;
    const { work } = toolOf(step);
    counts.set(work, (counts.get(work) ?? 0) + 1);
  }
  const summary = [...counts].map(([work, count]) => tallies[work](count)).join(", ");
  return capitalise(summary) || plural(steps.length, "step");
}
