import "./pocket.css";

import { type extension, Extensions } from "../../api";
import { toast } from "../../ui/toast";
import { type Addition, useAdded } from "../added";
import { createPocket } from "./pocket";
import { reasonOf, Running } from "./running";
import { closePage, closePanel, closeSheet } from "./surfaces";

const apiVersion = 2;
const frame = 16;

interface Exports {
  default?: unknown;
  pocketApi?: unknown;
}

interface Slot {
  version: number;
  running?: Running;
}

/** Starts, replaces and ends browser modules. */
export class Loader {
  private readonly slots = new Map<string, Slot>();
  // The page keeps every import for good, so each load needs an address of its own.
  private loads = 0;
  private pending = 0;

  follow(wanted: extension.Info[]) {
    for (const [name, slot] of this.slots) {
      if (wanted.some((module) => module.name === name)) continue;
      this.slots.delete(name);
      slot.running?.end();
      closePage(name);
      closePanel(name);
      closeSheet(name);
      report(name, null);
    }
    for (const module of wanted) {
      const before = this.slots.get(module.name);
      if (before?.version === module.version) continue;
      const slot = { version: module.version, running: before?.running };
      this.slots.set(module.name, slot);
      void this.load(module, slot);
    }
  }

  private async load(module: extension.Info, slot: Slot) {
    const base = `/x/${encodeURIComponent(module.name)}/${++this.loads}/`;
    const latest = () => this.slots.get(module.name) === slot;
    let next: Running | undefined;
    try {
      // Until this has worked, the old version stays.
      const setUp = setUpOf((await import(/* @vite-ignore */ `${base}index.js`)) as Exports);
      const facts = await Extensions.Facts();
      if (!latest()) return;
      slot.running?.end();
      next = slot.running = new Running(module, base, () => this.publishSoon());
      report(module.name, null);
      const dispose = await setUp(createPocket(next, apiVersion, facts));
      if (typeof dispose === "function") next.onEnd(dispose as () => void);
    } catch (error) {
      next?.end();
      if (latest()) report(module.name, reasonOf(error));
    }
    this.publish();
  }

  /** Once a frame, so that a module that changes what it added each time it draws cannot hold the window. */
  private publishSoon() {
    this.pending ||= window.setTimeout(() => this.publish(), frame);
  }

  private publish() {
    clearTimeout(this.pending);
    this.pending = 0;
    const additions: Addition[] = [...this.slots.values()].flatMap(({ running }) => running?.additions() ?? []);
    useAdded.setState({ additions: additions.sort((a, b) => a.module.localeCompare(b.module)) });
  }
}

function setUpOf({ default: setUp, pocketApi }: Exports) {
  if (Number(pocketApi) > apiVersion) throw new Error(`It needs an extension API newer than version ${apiVersion}.`);
  if (typeof setUp !== "function") throw new Error("Its default export must be a function that takes pocket.");
  return setUp as (pocket: object) => unknown;
}

function report(module: string, problem: string | null) {
  const problems = new Map(useAdded.getState().problems);
  if (problem === null) problems.delete(module);
  else {
    problems.set(module, problem);
    toast("error", `${module} did not start in the window: ${problem}`);
  }
  useAdded.setState({ problems });
}
