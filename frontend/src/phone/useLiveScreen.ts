import { useCallback, useEffect, useState, useSyncExternalStore } from "react";

import { Phones } from "../api";

/** The rests between screenshots, which leave the phone time for its task. */
const rest = { afterPicture: 250, afterError: 1500 };

function subscribe(onChange: () => void) {
  document.addEventListener("visibilitychange", onChange);
  return () => document.removeEventListener("visibilitychange", onChange);
}

/** The screenshot in flight, which a panel that has only just opened must wait for too. */
const inFlight = new Map<string, Promise<string>>();

function capture(key: string, take: () => Promise<string>): Promise<string> {
  const picture = inFlight.get(key) ?? take().finally(() => inFlight.delete(key));
  inFlight.set(key, picture);
  return picture;
}

/** A phone's screen, live. */
export function useLiveScreen(serial: string, wanted: boolean) {
  const take = useCallback(() => Phones.Screenshot(serial), [serial]);
  return useLivePicture(serial, take, wanted);
}

/** A picture of what key names, taken again and again while it is wanted and the window can be seen. */
export function useLivePicture(key: string, take: () => Promise<string>, wanted: boolean) {
  const [live, setLive] = useState<{ source: string; error: unknown }>({ source: "", error: null });
  const visible = useSyncExternalStore(subscribe, () => !document.hidden);
  useEffect(() => {
    if (!wanted || !visible) return;
    let stopped = false;
    let timer = 0;
    const show = (source: string, error: unknown) => {
      if (stopped) return;
      setLive({ source, error });
      timer = window.setTimeout(next, error ? rest.afterError : rest.afterPicture);
    };
    const next = () =>
      void capture(key, take).then(
        (source) => show(source, null),
        (error: unknown) => show("", error),
      );
    next();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [key, take, wanted, visible]);
  return live;
}
