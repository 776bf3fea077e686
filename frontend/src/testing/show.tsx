import { QueryClientProvider } from "@tanstack/react-query";
import { render } from "@testing-library/react";
import type { ReactNode } from "react";

import { cache } from "../api/cache";

/** Draws with the page's own cache, emptied first. */
export function show(element: ReactNode) {
  cache.clear();
  return render(element, {
    wrapper: ({ children }) => <QueryClientProvider client={cache}>{children}</QueryClientProvider>,
  });
}
