import { useSyncExternalStore } from "react";

const today = () => new Date().setHours(0, 0, 0, 0);

function subscribe(onChange: () => void) {
  let timer = 0;
  const look = () => {
    onChange();
    clearTimeout(timer);
    timer = window.setTimeout(look, new Date().setHours(24, 0, 0, 0) - Date.now());
  };
  look();
  // A timer stands still while the computer sleeps.
  window.addEventListener("focus", look);
  return () => {
    clearTimeout(timer);
    window.removeEventListener("focus", look);
  };
}

/** When today began. It wakes the page once a day. */
export function useToday(): number {
  return useSyncExternalStore(subscribe, today);
}
