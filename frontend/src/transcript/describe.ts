import {
  Activity,
  AppWindow,
  FilePen,
  FilePlus,
  FileText,
  Flag,
  Hourglass,
  Keyboard,
  type LucideIcon,
  MoveVertical,
  Pointer,
  Search,
  SquareTerminal,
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
  ["tap", { icon: Pointer, verb: "Tap", work: "phone", subject: ["x", "y"] }],
  ["tap_element", { icon: Pointer, verb: "Tap element", work: "phone", subject: ["elementId"] }],
  ["long_press", { icon: Pointer, verb: "Touch and hold", work: "phone", subject: ["x", "y"] }],
  ["swipe", { icon: MoveVertical, verb: "Swipe", work: "phone", subject: [] }],
  ["type_text", { icon: Keyboard, verb: "Type", work: "phone", subject: ["text"] }],
  ["keyevent", { icon: Keyboard, verb: "Press", work: "phone", subject: ["keycode"] }],
  ["launch_app", { icon: AppWindow, verb: "Open", work: "phone", subject: ["packageName"] }],
  ["wait", { icon: Hourglass, verb: "Wait", work: "phone", subject: [] }],
  ["finish", { icon: Flag, verb: "Finish", work: "phone", subject: [] }],
]);

function toolOf({ call }: CallStep): Tool {
  return tools.get(call.name) ?? { icon: Wrench, verb: call.name, work: "other", subject: [] };
}

export function hasFailed(step: Step): boolean {
  return step.kind === "call" && step.result?.message.result?.isError === true;
}

/** Whether a call was denied or refused, which the backend's result says in its first words. */
export function neverRan(step: CallStep): boolean {
  return step.result !== undefined && hasFailed(step) && textOf(step.result.message).startsWith("Not run:");
}

/** A call in one line. */
export function describeCall(step: CallStep): { icon: LucideIcon; label: string; subject: string } {
  const { icon, verb, work, subject } = toolOf(step);
  // "Tapped Wi-Fi" says more than "Tap element 7".
  if (work === "phone" && step.call.name !== "finish" && step.result && !hasFailed(step)) {
    return { icon, label: textOf(step.result.message).replace(/\.$/, ""), subject: "" };
  }
  const fields = parseObject(step.call.arguments);
  const values = subject.map((name) => fields[name]).filter((v) => typeof v === "string" || typeof v === "number");
  return { icon, label: verb, subject: values.join(" ").replace(/\s+/g, " ").slice(0, 300) };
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
