import { useEffect } from "react";

import { Window } from "../api";
import { useWindowFocused } from "../ui/useWindowFocused";

/** Wails runs calls side by side, so a report could overtake the one before it. */
let reported = Promise.resolve();

/** Tells the backend whether the person is looking. While they are not, notices go to the desktop. */
export function useReportFocus() {
  const focused = useWindowFocused();
  useEffect(() => {
    const report = () => Window.SetFocused(focused);
    reported = reported.then(report, report);
  }, [focused]);
}
