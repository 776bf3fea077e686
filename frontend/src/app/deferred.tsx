import { type ComponentType, useEffect } from "react";
import { create } from "zustand";

/**
 * A component whose code is left out of the start. Unlike React's lazy, it draws at once when that code has been
 * loaded, so no key press falls between two screens.
 */
export function deferred<Props extends object>(read: () => Promise<ComponentType<Props>>) {
  const useLoaded = create<{ Component?: ComponentType<Props>; error?: Error }>(() => ({}));
  const load = () =>
    read().then(
      (Component) => useLoaded.setState({ Component }),
      (cause: unknown) => useLoaded.setState({ error: new Error("A part of the window did not load.", { cause }) }),
    );
  function Deferred(props: Props) {
    const { Component, error } = useLoaded();
    useEffect(() => {
      if (!Component) void load();
    }, [Component]);
    if (error) throw error;
    return Component ? <Component {...props} /> : null;
  }
  return Object.assign(Deferred, { load });
}
