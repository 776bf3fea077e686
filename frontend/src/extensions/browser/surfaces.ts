import { Component, type ComponentChildren, type FunctionComponent, h, render } from "preact";

import { Window } from "../../api";
import { closeOverlay, openSession, sessionAt, showPage, showPane, useNavigation } from "../../navigation/navigation";
import { attempt } from "../../ui/toast";
import { type Place, type Surface, useAdded } from "../added";
import { reasonOf, type Running } from "./running";

function isAt(place: Place | null, module: string, id?: string): boolean {
  return place?.module === module && (id === undefined || id === place.id);
}

export function openPage(module: string, id: unknown) {
  useAdded.setState({ sheet: null });
  showPage({ module, id: String(id) });
}

export function openSheet(module: string, id: unknown, props?: object) {
  closeOverlay();
  useAdded.setState({ sheet: { module, id: String(id), props } });
}

export function openPanel(module: string, id: unknown) {
  if (useNavigation.getState().page) showPage(null);
  if (useNavigation.getState().pane) showPane(null);
  useAdded.setState({ sheet: null, panel: { module, id: String(id) } });
}

export function togglePanel(module: string, id: string) {
  if (isAt(useAdded.getState().panel, module, id) && !useNavigation.getState().page) closePanel(module);
  else openPanel(module, id);
}

export function closePanel(module: string, id?: string) {
  if (isAt(useAdded.getState().panel, module, id)) useAdded.setState({ panel: null });
}

export function closePage(module: string, id?: string) {
  if (isAt(useNavigation.getState().page, module, id)) useNavigation.setState({ page: null });
}

export function closeSheet(module: string, id?: string) {
  if (isAt(useAdded.getState().sheet, module, id)) useAdded.setState({ sheet: null });
}

function failure(module: string, error: unknown) {
  return h("div", { class: "error-box", role: "alert" }, `${module} failed: ${reasonOf(error)}`);
}

class Boundary extends Component<{ module: string; children?: ComponentChildren }, { caught?: { error: unknown } }> {
  static override getDerivedStateFromError(error: unknown) {
    return { caught: { error } };
  }

  override render() {
    return this.state.caught ? failure(this.props.module, this.state.caught.error) : this.props.children;
  }
}

/** Draws a component in a Preact tree of its own. Nothing that it throws reaches React. */
export function drawerOf(running: Running, component: unknown, own: object): Surface["draw"] {
  const module = running.module.name;
  return (container, props) => {
    try {
      render(h(Boundary, { module }, h(component as FunctionComponent, { ...props, ...own })), container);
    } catch (error) {
      container.replaceChildren(`${module} failed: ${reasonOf(error)}`);
    }
    container.addEventListener("click", openOutside);
    return running.onEnd(() => {
      container.removeEventListener("click", openOutside);
      try {
        render(null, container);
      } finally {
        container.replaceChildren();
      }
    });
  };
}

/** A link must never lead the webview itself away. */
function openOutside(event: MouseEvent) {
  const address = event.target instanceof Element ? event.target.closest("a[href]")?.getAttribute("href") : null;
  if (typeof address !== "string" || event.defaultPrevented) return;
  event.preventDefault();
  const session = sessionAt(address);
  if (session) {
    useAdded.setState({ sheet: null });
    openSession(session);
  } else if (!address.startsWith("#")) attempt(Window.OpenLink(address));
}
