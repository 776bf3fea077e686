import { parseObject } from "./json";

/** Why a call was rejected. The message holds the cause and the remedy; the kind is a Go fault.Kind. */
export interface Failure {
  kind: string;
  message: string;
}

/** Reads whatever was thrown. Wails hands over a backend failure as JSON in an Error's message. */
export function failureOf(error: unknown): Failure {
  const text = error instanceof Error ? error.message : String(error);
  const { kind, message } = parseObject(text);
  return typeof kind === "string" && typeof message === "string"
    ? { kind, message }
    : { kind: "failed", message: text };
}
