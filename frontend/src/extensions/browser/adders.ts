// Turns what a module adds to the window into plain values that cannot throw later.
import { parseObject } from "../../api/json";
import type { Addition, Control, Surface, ToolCall } from "../added";
import { iconOf } from "./icons";
import { line, type Running } from "./running";
import { closePage, closePanel, closeSheet, drawerOf, openPage, openSheet, togglePanel } from "./surfaces";

type Spec = Record<string, unknown>;
type Code = (...args: unknown[]) => unknown;

const closers = { page: closePage, sheet: closeSheet, panel: closePanel };
const slots = new Map<unknown, Control["kind"]>([
  ["topbar", "topbar"],
  ["status", "status"],
  ["places", "menu"],
  ["composer", "composerButton"],
  ["reply", "replyAction"],
]);

export function adders(running: Running, pocket: () => object) {
  const module = running.module.name;

  const actionOf = ({ page, sheet, panel, run }: Spec): Code | null => {
    if (typeof page === "string") return () => openPage(module, page);
    if (typeof sheet === "string") return (reply) => openSheet(module, sheet, reply ? { reply } : undefined);
    if (typeof panel === "string") return () => togglePanel(module, panel);
    return typeof run === "function" ? (run as Code) : null;
  };

  const control = (kind: Control["kind"], spec: Spec, label: unknown, note: string): Control => {
    const act = actionOf(spec);
    if (!act && kind !== "status") throw new Error(`${kind} needs a page, a sheet, a panel or a run function.`);
    return {
      ...{ kind, module, id: idOf(spec), note, icon: iconOf(spec.icon, spec.iconPath) },
      label: line(label, 80) || (kind === "status" ? "" : idOf(spec)),
      tone: spec.tone === "warn" ? "warning" : spec.tone === "error" ? "error" : undefined,
      keywords: [spec.keywords].flat().map((word) => line(word, 80)),
      needsSession: spec.group === "session",
      page: typeof spec.page === "string" ? spec.page : null,
      panel: typeof spec.panel === "string" ? spec.panel : null,
      acts: act !== null,
      run: (reply) => running.attempt(() => (kind === "replyAction" ? act?.(reply) : act?.())),
    };
  };
  const button = (kind: Control["kind"]) => (spec: Spec) => control(kind, spec, spec.title, badgeOf(spec.badge));

  const surface = (kind: Surface["kind"], spec: Spec): Surface => {
    const id = idOf(spec);
    const component = codeOf(spec.component, `${kind} needs a component.`);
    const close = () => {
      if (!running.ended) closers[kind](module, id);
    };
    // The same component keeps its state when only the title changes.
    const before = running.additions().find((added): added is Surface => added.kind === kind && added.id === id);
    const draw = before && components.get(before.draw) === component ? before.draw : null;
    const added = {
      ...{ kind, module, id, title: line(spec.title, 80) || id },
      ...{ wide: spec.wide === true, keepsEscape: spec.escape === false },
      draw: draw ?? drawerOf(running, component, { pocket: pocket(), close }),
    };
    components.set(added.draw, component);
    return added;
  };
  const components = new WeakMap<Surface["draw"], Code>();

  const toolCall = (spec: Spec): ToolCall => {
    const id = String(spec.tool);
    if (!running.module.tools.includes(id)) throw new Error(`${id} is not one of this module's tools.`);
    const label = codeOf(spec.label, "toolCall needs a label function.");
    const icon = iconOf(spec.icon, spec.iconPath);
    const describe = (args: string) => {
      try {
        const words = line(label(parseObject(args)), 80);
        const subject = line((spec.subject as Code | undefined)?.(parseObject(args)), 160);
        return words ? { icon, label: words, subject } : null;
      } catch {
        return null;
      }
    };
    return { kind: "toolCall", module, id, describe };
  };

  let arrangements = 0;
  const arrange = (slot: unknown, { hide = [], order = [] }: { hide?: string[]; order?: string[] }) => {
    const kind = slots.get(slot);
    if (!kind) throw new Error(`A slot is one of ${[...slots.keys()].join(", ")}.`);
    if ([...hide, ...order].some((name) => !name.startsWith("ext:"))) running.lacks("arranging the app’s own controls");
    const id = String(++arrangements);
    return adder(() => ({ kind: "arrangement", module, id, slot: kind, hide: [...hide], order: [...order] }))({});
  };

  const adder = (read: (spec: Spec) => Addition | Addition[]) => (given: Spec) => {
    let spec = { ...given };
    let additions: Addition[] = [];
    const add = () => (additions = [read(spec)].flat()).forEach((addition) => running.add(addition));
    add();
    return {
      update(patch: Spec) {
        if (!additions.every((addition) => running.has(addition))) return;
        if (Object.entries(patch).every(([key, value]) => spec[key] === value)) return;
        spec = { ...spec, ...patch, id: spec.id, tool: spec.tool };
        add();
      },
      remove: () => additions.forEach((addition) => running.remove(addition)),
    };
  };

  return {
    rail: adder(button("rail")),
    topbar: adder(button("topbar")),
    composerButton: adder(button("composerButton")),
    menu: adder((spec) => control("menu", spec, spec.label, line(spec.hint, 24))),
    launcher: adder((spec) => control("launcher", spec, spec.label, line(spec.detail ?? running.module.title, 80))),
    status: adder((spec) => control("status", spec, spec.text, line(spec.title, 300))),
    replyAction: adder((spec) => control("replyAction", spec, line(spec.label, 24), "")),
    page: adder((spec) => surface("page", spec)),
    sheet: adder((spec) => surface("sheet", spec)),
    panel: adder((spec) => [
      surface("panel", spec),
      { ...button("topbar")({ ...spec, panel: spec.id }), id: `panel/${idOf(spec)}` },
    ]),
    toolCall: adder(toolCall),
    arrange,
  };
}

function idOf({ id }: Spec): string {
  if (typeof id === "string" && /^[a-z\d][\w.:-]{0,63}$/i.test(id)) return id;
  throw new Error("An id is up to 64 letters, digits and . _ : -, and starts with a letter or a digit.");
}

function codeOf(value: unknown, complaint: string): Code {
  if (typeof value !== "function") throw new Error(complaint);
  return value as Code;
}

function badgeOf(badge: unknown): string {
  if (typeof badge === "number" && badge > 99) return "99+";
  return !badge || badge === "0" || badge === -Infinity ? "" : line(badge, 24);
}
