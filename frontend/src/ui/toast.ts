import { useEffect } from "react";
import { create } from "zustand";

import { failureOf } from "../api/failure";
import type { Level } from "./Callout";

export interface Toast {
  level: Level;
  message: string;
}

const mostAtOnce = 3;

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

/** Shows a message for a while. A repeat takes the place of the one before. */
export function toast(level: Level, message: string) {
  dismissToast(message);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, { level, message }].slice(-mostAtOnce) }));
}

export function dismissToast(message: string) {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown.message !== message) }));
}

/** For a message that stands on the screen already, where a toast would only say it again. */
export function useInPlaceOfToast(message: string | undefined) {
  const toasted = useToasts(({ toasts }) => toasts.some((shown) => shown.message === message));
  useEffect(() => {
    if (toasted && message) dismissToast(message);
  }, [toasted, message]);
}

/** Lets a call run by itself, and tells the person if it fails. */
export function attempt(call: Promise<unknown>) {
  call.catch((error: unknown) => toast("error", failureOf(error).message));
}
