import { type extension, Extensions } from "../../api";
import type { Level } from "../../ui/Callout";
import { attempt, toast } from "../../ui/toast";
import type { Addition } from "../added";

const mostAdditions = 200;
const toasts = { most: 5, within: 5000 };

export function reasonOf(error: unknown): string {
  const reason = error instanceof Error ? error.message : error;
  return typeof reason === "string" && reason !== "" ? reason : "It gave no reason.";
}

/** What a module gave as text, on one line and cut to a length. Anything but text or a number is "". */
export function line(value: unknown, most: number): string {
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  const characters = Array.from(text.replace(/\s+/g, " ").trim());
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}

/** One version of a browser module, and all that goes when it ends. Once ended, it changes nothing. */
export class Running {
  ended = false;
  private readonly added = new Map<string, Addition>();
  private readonly cleanups = new Set<() => void>();
  private readonly lacked = new Set<string>();
  private toastTimes: number[] = [];

  constructor(
    readonly module: extension.Info,
    /** The address of its folder. */
    readonly base: string,
    private readonly changed: () => void,
  ) {}

  additions(): Addition[] {
    return [...this.added.values()];
  }

  has(addition: Addition): boolean {
    return this.added.get(keyOf(addition)) === addition;
  }

  add(addition: Addition) {
    if (this.ended) return;
    if (this.added.size >= mostAdditions && !this.added.has(keyOf(addition))) {
      throw new Error(`A module can add at most ${mostAdditions} things.`);
    }
    this.added.set(keyOf(addition), addition);
    this.changed();
  }

  remove(addition: Addition) {
    if (this.has(addition)) this.added.delete(keyOf(addition));
    this.changed();
  }

  /** Returns what runs the cleanup early. */
  onEnd(cleanup: () => void): () => void {
    const once = () => {
      if (this.cleanups.delete(once)) this.attempt(cleanup);
    };
    this.cleanups.add(once);
    if (this.ended) once();
    return once;
  }

  notify(level: Level, message: string) {
    const now = performance.now();
    this.toastTimes = this.toastTimes.filter((at) => now - at < toasts.within);
    if (this.ended || this.toastTimes.length >= toasts.most) return;
    this.toastTimes.push(now);
    toast(level, line(message, 500));
  }

  /** Tells the app of something that the module has looked for in vain. */
  lacks(member: string) {
    if (!this.ended && !this.lacked.has(member)) attempt(Extensions.Lacks(this.module.name, member));
    this.lacked.add(member);
  }

  /** Runs the module's own code, and tells the person if it throws or rejects. */
  attempt(code: () => unknown) {
    new Promise((done) => done(code())).catch((error: unknown) =>
      this.notify("error", `${this.module.name} failed: ${reasonOf(error)}`),
    );
  }

  end() {
    this.ended = true;
    this.added.clear();
    for (const cleanup of [...this.cleanups].reverse()) cleanup();
    this.changed();
  }
}

function keyOf({ kind, id }: Addition): string {
  return `${kind} ${id}`;
}
