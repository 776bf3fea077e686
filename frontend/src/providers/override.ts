import type { agent, model } from "../api";
import { readDecimal, readWhole } from "../ui/numbers";

/** An override as it is typed. An empty field leaves the model as it is listed. */
export interface Typed {
  window: string;
  vision: string;
  input: string;
  output: string;
  cacheRead: string;
  cacheWrite: string;
}

export function typedOf({ window, vision, price }: model.Override = {}): Typed {
  const text = (value?: number | boolean) => value?.toString() ?? "";
  return {
    window: text(window),
    vision: text(vision),
    input: text(price?.input),
    output: text(price?.output),
    cacheRead: text(price?.cacheRead),
    cacheWrite: text(price?.cacheWrite),
  };
}

function tokens(typed: string): number | undefined {
  const count = readWhole(typed);
  if (typed.trim() && !count) throw new Error("The window must be a whole number of tokens, such as 32768.");
  return count;
}

function dollars(typed: string): number | undefined {
  const text = typed.replace("$", "").trim();
  const amount = readDecimal(text);
  if (text && (amount ?? -1) < 0) throw new Error("A price must be a number of dollars, such as 0.25.");
  return amount;
}

/** A model on this computer costs nothing, unless it has been given a price. */
export function isFree({ local, price }: agent.ModelInfo): boolean {
  return local && !price?.input && !price?.output;
}

/**
 * Throws when a field cannot be read. A rate that is left empty beside others is the listed one, as the form shows it.
 * The form has no fields for tiers, so those that are stored stay.
 */
export function overrideOf(typed: Typed, stored?: model.Override, listed?: agent.Price): model.Override {
  const rest = { window: tokens(typed.window), vision: typed.vision ? typed.vision === "true" : undefined };
  const rates = [typed.input, typed.output, typed.cacheRead, typed.cacheWrite].map(dollars);
  if (rates.every((rate) => rate === undefined)) return rest;
  const [
    input = listed?.input,
    output = listed?.output,
    cacheRead = listed?.cacheRead,
    cacheWrite = listed?.cacheWrite,
  ] = rates;
  if (input === undefined || output === undefined) throw new Error("A price needs both its input and its output.");
  return { ...rest, price: { input, output, cacheRead, cacheWrite, tiers: stored?.price?.tiers } };
}

export function summarise({ window, vision, price }: model.Override): string {
  const facts = [
    window && `${window.toLocaleString("en")} tokens`,
    vision !== undefined && (vision ? "Sees pictures" : "Sees no pictures"),
    price && `$${price.input ?? 0} in, $${price.output ?? 0} out`,
  ];
  return facts.filter(Boolean).join(" · ");
}
