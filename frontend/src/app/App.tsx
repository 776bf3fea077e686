import "./app.css";

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";

import { useBackendEvent } from "../api/events";
import { queries } from "../api/queries";
import { ModulePage, ModulePanel, ModuleSheet } from "../extensions/Surfaces";
import { useBrowserModules } from "../extensions/useBrowserModules";
import { findScreen } from "../menu/screens";
import { finishWelcome, newSession, useNavigation } from "../navigation/navigation";
import { useNoticeToasts } from "../notices/useNoticeToasts";
import { Palette } from "../palette/Palette";
import { NewSession } from "../session/NewSession";
import { SessionDialogs } from "../session/SessionDialogs";
import { useTextSize } from "../settings/textSize";
import { Sidebar } from "../sidebar/Sidebar";
import { Loading } from "../ui/States";
import { Toasts } from "../ui/Toasts";
import { KeySheet, MenuDialog, SessionScreen, Welcome } from "./later";
import { useShortcuts } from "./useShortcuts";
import { useTheme } from "./useTheme";
import { useReportFocus } from "./useReportFocus";

export function App() {
  const { session, page, overlay } = useNavigation();
  const screen = findScreen(overlay);
  const stage = useStage();
  useTheme();
  useTextSize();
  useShortcuts();
  useReportFocus();
  useNoticeToasts();
  useBrowserModules();
  useBackendEvent("deleted", (deleted) => {
    if (deleted.session === session) newSession();
  });

  return (
    <>
      {stage === "looking" && <Loading label="Looking for models…" />}
      {stage === "welcome" && <Welcome />}
      {stage === "work" && (
        <div className="app">
          <Sidebar />
          {page ? <ModulePage place={page} /> : session ? <SessionScreen key={session} id={session} /> : <NewSession />}
          {!page && !session && <ModulePanel />}
        </div>
      )}
      <ModuleSheet />
      {screen && <MenuDialog screen={screen} />}
      {overlay === "search" && <Palette />}
      {overlay === "keys" && <KeySheet />}
      <SessionDialogs />
      <Toasts />
    </>
  );
}

/** The first-run screen is for a person with no sessions and no model. Once left, it does not come back. */
function useStage(): "looking" | "welcome" | "work" {
  const welcomed = useNavigation((state) => state.welcomed);
  const sessions = useQuery(queries.sessions);
  const choice = useQuery(queries.defaultChoice);
  // A default that cannot be used is not replaced, so there may be models to choose from and no choice.
  const models = useQuery(queries.models);
  const working =
    welcomed || sessions.data?.length !== 0 || Boolean(choice.data?.model) || Boolean(models.data?.length);
  useEffect(() => {
    if (working) finishWelcome();
  }, [working]);

  if (working) return "work";
  return choice.isPending || models.isPending ? "looking" : "welcome";
}
