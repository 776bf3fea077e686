import type { Session, spend } from "../api";
import { formatCost } from "../ui/format";

export function formatTokens(count: number): string {
  return count.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

/** The ledger counts in billionths of a dollar. */
export function toDollars(billionths: number): number {
  return billionths / 1e9;
}

/** A limit as it was set, with more digits only where cents would hide some. */
export function formatLimit(dollars: number): string {
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: 9 });
}

/** What was spent, beside its limit if there is one. */
export function formatUse(used: { cost: number; unpriced: boolean }, limit: number | undefined): string {
  if (limit === undefined) return formatCost(used);
  return `${formatCost(used)} ${used.unpriced ? "· limit" : "of"} ${formatLimit(limit)}`;
}

export function formatSum({ cost, unpriced }: spend.Sum): string {
  return formatCost({ cost: toDollars(cost), unpriced: unpriced > 0 });
}

/** What a session has cost with all those under it. Their figures may be newer than its own sum of them. */
export function familyCost(session: Session, all: Session[]): { cost: number; unpriced: boolean } {
  const under = all.filter(({ parent }) => parent === session.id).map((child) => familyCost(child, all));
  return {
    cost: Math.max(
      session.familyCost ?? 0,
      under.reduce((sum, { cost }) => sum + cost, session.cost),
    ),
    unpriced: session.unpriced || under.some(({ unpriced }) => unpriced),
  };
}

/** The session whose limit holds this one: itself or one above it. There is none when a person's limit does. */
export function limitedBy(session: Session, all: Session[]): Session | undefined {
  if (session.limit !== undefined && familyCost(session, all).cost >= session.limit) return session;
  const parent = all.find(({ id }) => id === session.parent);
  return parent && limitedBy(parent, all);
}
