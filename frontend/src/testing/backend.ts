import { vi } from "vitest";

/** Stands in for the globals that Wails injects, with the given methods of each service. */
export function fakeBackend(services: Record<string, Record<string, (...args: never[]) => Promise<unknown>>>) {
  const listeners = new Set<{ name: string; handle: (event: unknown) => void }>();
  vi.stubGlobal("go", { bindings: services });
  vi.stubGlobal("runtime", {
    EventsOnMultiple(name: string, handle: (event: unknown) => void) {
      const listener = { name, handle };
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  });
  const emit = (name: string, event: unknown) => {
    for (const listener of listeners) if (listener.name === name) listener.handle(event);
  };
  return { emit };
}

/** A promise that the test resolves when it chooses. */
export function later<T>() {
  let resolve: (value: T) => void = () => undefined;
  const promise = new Promise<T>((settle) => (resolve = settle));
  return { promise, resolve };
}
