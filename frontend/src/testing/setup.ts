import { cleanup, configure } from "@testing-library/react";
import { configureGlobal } from "fast-check";
import { afterEach, vi } from "vitest";

// Each file begins with our modules and the storage as they are at the app's start.
vi.resetModules();
localStorage.clear();

// The same generated cases on every run.
configureGlobal({ seed: 1 });

configure({ asyncUtilTimeout: 30_000 });

// jsdom has no layout.
Element.prototype.scrollIntoView = () => undefined;

afterEach(() => {
  cleanup();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
  vi.useRealTimers();
});
