import { useLayoutEffect } from "react";

import { Window } from "../api";
import { attempt } from "../ui/toast";
import { saveSetting, useSetting } from "./setting";

const [smallest, usual, largest, step] = [80, 100, 150, 10];

/** Scales the sizes in tokens.css. */
export function useTextSize() {
  const size = useSetting("textSize") ?? usual;
  useLayoutEffect(() => document.documentElement.style.setProperty("--scale", `${size / usual}`), [size]);
}

/** Each change waits for the one before, so that quick presses all count. */
let changing = Promise.resolve();

/** Makes the text a step larger or smaller, or the usual size for 0. */
export function changeTextSize(direction: -1 | 0 | 1) {
  const change = async () => {
    const size = direction ? Number((await Window.Settings()).textSize) + direction * step : usual;
    await saveSetting("textSize", Math.min(Math.max(size, smallest), largest));
  };
  changing = changing.then(change, change);
  attempt(changing);
}
