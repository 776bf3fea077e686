// Made on first use: it would slow the start.
let compact: Intl.NumberFormat | undefined;

/** 128000 as "128K". */
export function formatCount(count: number): string {
  compact ??= new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 0 });
  return compact.format(count);
}

export function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

/** A session's cost. Work by a model with no known price is never shown as free. */
export function formatCost({ cost, unpriced }: { cost: number; unpriced: boolean }): string {
  if (cost === 0 && unpriced) return "no price";
  const dollars = cost > 0 && cost < 0.01 ? "<$0.01" : `$${cost.toFixed(2)}`;
  return unpriced ? `${dollars} + unpriced` : dollars;
}

/** A time of day for today, with the date for any other day. */
export function formatTime(at: number): string {
  const today = new Date(at).toDateString() === new Date().toDateString();
  const time = { hour: "numeric", minute: "2-digit" } as const;
  return new Date(at).toLocaleString("en", today ? time : { month: "short", day: "numeric", ...time });
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Whether every word of a query is somewhere in the texts. */
export function matches(query: string, ...texts: string[]): boolean {
  const all = texts.join(" ").toLowerCase();
  const words = query.toLowerCase().split(/\s+/);
  return words.every((word) => all.includes(word));
}
