import "./ui/base.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

import { Window } from "./api";
import { cache, followBackend } from "./api/cache";
import { listen } from "./api/events";
import { queries } from "./api/queries";
import { App } from "./app/App";
import { Crash } from "./app/Crash";
import { refuseDropNavigation } from "./app/drops";
import { goTo } from "./navigation/navigation";

async function start(container: HTMLElement) {
  refuseDropNavigation();
  followBackend();
  listen("navigate", goTo);
  // These come straight from the database. With them, the first frame has its theme and its sidebar.
  await Promise.allSettled([cache.query(queries.settings), cache.query(queries.sessions), cache.query(queries.about)]);
  // The window is hidden until Ready, and a hidden page gets no animation frames to wait for.
  flushSync(() => {
    createRoot(container).render(
      <StrictMode>
        <Crash>
          <QueryClientProvider client={cache}>
            <App />
          </QueryClientProvider>
        </Crash>
      </StrictMode>,
    );
  });
  goTo(await Window.Ready());
}

void start(document.getElementById("root") ?? document.body);
