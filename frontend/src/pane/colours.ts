/** A grammar can take for ever on text that was made to trip it. That text then stays plain. */
const timeout = 15_000;

let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

function ask(path: string, pieces: string[][]): Promise<string> {
  return new Promise((resolve) => {
    const asked = (worker ??= new Worker(new URL("./colours.worker.ts", import.meta.url)));
    const giveUp = () => {
      asked.terminate();
      worker = undefined;
      done("");
    };
    const timer = setTimeout(giveUp, timeout);
    const done = (runs: string) => {
      clearTimeout(timer);
      resolve(runs);
    };
    asked.onmessage = ({ data }: MessageEvent<string>) => done(data);
    asked.onerror = giveUp;
    asked.postMessage({ path, pieces });
  });
}

export interface Colours {
  subscribe: (listener: () => void) => () => void;
  /** The runs of a line, which is counted through all the pieces. */
  of: (line: number) => string;
}

/** The syntax colours of some pieces of a file. They are worked out in another thread, once a line is in view. */
export function coloursOf(path: string, pieces: string[][]): Colours {
  const listeners = new Set<() => void>();
  let lines: string[] | undefined;
  const load = async () => {
    if (lines || listeners.size === 0) return;
    lines = (await ask(path, pieces).catch(() => "")).split("\n");
    for (const listener of listeners) listener();
  };
  return {
    subscribe(listener) {
      if (listeners.add(listener).size === 1 && !lines) queue = queue.then(load);
      return () => listeners.delete(listener);
    },
    of: (line) => lines?.[line] ?? "",
  };
}
