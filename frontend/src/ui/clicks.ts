import type { MouseEvent } from "react";

/** For a button that appears under the pointer: the second half of a double click was not meant for it. */
export function onFirstClick(action: () => void) {
  return (event: MouseEvent) => {
    if (event.detail <= 1) action();
  };
}
