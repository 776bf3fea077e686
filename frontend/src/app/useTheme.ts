import { useLayoutEffect } from "react";

import { useSetting } from "../settings/setting";

/** Picks the colours of tokens.css: the setting's, or the system's. */
export function useTheme() {
  const theme = useSetting("theme");
  useLayoutEffect(() => {
    const systemDark = matchMedia("(prefers-color-scheme: dark)");
    const apply = () => {
      const dark = theme === "dark" || (theme !== "light" && systemDark.matches);
      document.documentElement.dataset.theme = dark ? "dark" : "light";
    };
    apply();
    systemDark.addEventListener("change", apply);
    return () => systemDark.removeEventListener("change", apply);
  }, [theme]);
}
