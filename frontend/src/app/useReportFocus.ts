import { useEffect } from "react";

import { Window } from "../api";
import { useWindowFocused } from "../ui/useWindowFocused";

/** Tells the backend whether the person is looking. While they are not, notices go to the desktop. */
export function useReportFocus() {
  const focused = useWindowFocused();
  useEffect(() => {
    void Window.SetFocused(focused);
  }, [focused]);
}
