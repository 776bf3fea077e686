import { create } from "zustand";

import type { Destination } from "../api";
import { findScreen, type MenuScreen } from "../menu/screens";
import { leaveDialogs } from "../ui/leaving";

export type MenuSection = "models" | "subagentModels" | "limits";

/** A message to scroll to. Each jump is a new object, so that jumping to the same message again works. */
export interface Jump {
  entry: number;
}

type Overlay = MenuScreen | "search" | "keys";

export type PaneName = "changes" | "files";

interface Navigation {
  /** 0 is the new-session screen. */
  session: number;
  jump: Jump | null;
  /** An extension's page, which shows in the place of the session. */
  page: { module: string; id: string } | null;
  overlay: Overlay | null;
  /** The part of the open screen to scroll to. */
  section: MenuSection | null;
  /** What is open beside the conversation. */
  pane: PaneName | null;
  /** The first-run screen is over, by getting a model or by going elsewhere. */
  welcomed: boolean;
}

export const useNavigation = create<Navigation>(() => ({
  session: 0,
  jump: null,
  page: null,
  overlay: null,
  section: null,
  pane: null,
  welcomed: false,
}));

export function openSession(session: number, entry = 0) {
  useNavigation.setState({ session, jump: entry ? { entry } : null, page: null, overlay: null, welcomed: true });
}

/** The session that an extension's link to /s/ID leads to, or 0. */
export function sessionAt(address: string): number {
  return Number(/^(?:[a-z]+:\/\/wails(?:\.localhost)?)?\/s\/([1-9]\d{0,14})\/?(?:[?#]|$)/.exec(address)?.[1] ?? 0);
}

export function newSession() {
  openSession(0);
}

export function showPage(page: Navigation["page"]) {
  useNavigation.setState({ page, jump: null, overlay: null });
}

export function useInView(session: number | undefined): boolean {
  return useNavigation((state) => state.session === session && !state.page);
}

/** The session on the screen, or 0. */
export function useSessionInView(): number {
  return useNavigation((state) => (state.page ? 0 : state.session));
}

export function openOverlay(overlay: Overlay) {
  useNavigation.setState({ overlay, section: null });
}

export function openSection(overlay: MenuScreen, section: MenuSection | null) {
  useNavigation.setState({ overlay, section });
}

export function openSubagentModels() {
  openSection("providers", "subagentModels");
}

export function closeOverlay() {
  useNavigation.setState({ overlay: null });
}

export function showPane(pane: PaneName | null) {
  useNavigation.setState({ pane });
}

export function finishWelcome() {
  useNavigation.setState({ welcomed: true });
}

/** Follows the tray, the menu bar, a shortcut, the Menu's tabs or a desktop notification. */
export function goTo({ screen, session }: Destination) {
  const overlay = findScreen(screen)?.id ?? (screen === "search" || screen === "keys" ? screen : null);
  if (overlay === useNavigation.getState().overlay && overlay) return;
  if (overlay) leaveDialogs(() => openOverlay(overlay));
  else if (screen === "session") leaveDialogs(() => openSession(session));
  else if (screen === "new") leaveDialogs(newSession);
}
