import { type Session, Spend, type spend } from "../api";
import { familyCost, toDollars } from "./money";

/** A session or a person, as far as a spend limit goes. Amounts are in dollars. */
export interface Allowance {
  name: string;
  /** What the limit covers, as a sentence. */
  covers: string;
  used: { cost: number; unpriced: boolean };
  limit: number | undefined;
  /** Takes dollars as they were typed; "" removes the limit. */
  save: (dollars: string) => Promise<void>;
}

export function sessionAllowance(session: Session, all: Session[]): Allowance {
  return {
    name: session.title,
    covers: "It covers this session, and any helpers and tasks that it starts.",
    used: familyCost(session, all),
    limit: session.limit,
    save: (dollars) => Spend.SetSessionLimit(session.id, dollars),
  };
}

export function personAllowance({ id, name, spent, limit }: spend.Payer, unpriced: boolean): Allowance {
  return {
    name,
    covers: `It covers all the work that ${id === "owner" ? "you ask" : "they ask"} for, and never resets.`,
    used: { cost: toDollars(spent), unpriced },
    limit: limit === undefined ? undefined : toDollars(limit),
    save: (dollars) => Spend.SetPersonLimit(id, dollars),
  };
}
