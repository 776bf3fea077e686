import { cleanup, configure } from "@testing-library/react";
import { configureGlobal } from "fast-check";
import { afterEach, vi } from "vitest";

// The same generated cases on every run.
configureGlobal({ seed: 1 });

configure({ asyncUtilTimeout: 30_000 });

// jsdom has no layout.
Element.prototype.scrollIntoView = () => undefined;

afterEach(() => {
  cleanup();
  vi.unstubAllGlobals();
});
