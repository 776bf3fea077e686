// What a person with only a keyboard sees and decides.
window.keyboard = {
  nameOf: (element) => (element.ariaLabel ?? element.innerText).replace(/\s+/g, " ").trim(),

  // The control of the topmost layer with this name, or else with a name that begins so.
  find(name) {
    const layer = [...document.querySelectorAll("body, [role$=dialog], [role=menu]")].at(-1);
    const controls = [...layer.querySelectorAll("button, input, textarea, summary, [role^=menuitem], .pane [tabindex='0'], .markdown a")].filter(
      (control) => !control.disabled && control.getClientRects().length > 0,
    );
    return controls.find((each) => this.nameOf(each) === name) ?? controls.find((each) => this.nameOf(each).startsWith(name));
  },

  // The key that leads towards a control, or "" when it has the focus.
  keyTowards(name) {
    const [target, here] = [this.find(name), document.activeElement];
    this.last = here;
    if (target === here) return "";
    const ahead = here.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (target.closest("[role=tablist], [role=radiogroup], [role=menu]")?.contains(here)) return ahead ? "Down" : "Up";
    return ahead ? "Tab" : "shift+Tab";
  },

  // Why the person cannot tell where the focus is, or "".
  fault() {
    const here = document.activeElement;
    if (here === document.body) return "the focus is lost";
    const [style, box] = [getComputedStyle(here), here.getBoundingClientRect()];
    const marked = style.outlineStyle !== "none" || here.matches("input, textarea, [data-highlighted]");
    const top = Math.max(box.top, 0);
    const inSight = [top + 3, (top + Math.min(box.bottom, innerHeight)) / 2, box.bottom - 3].some((y) =>
      here.contains(document.elementFromPoint(box.x + box.width / 2, y)),
    );
    if (marked && inSight && style.opacity !== "0") return "";
    return `the focus is ${marked ? "out of sight" : "not marked"} on ${here.cloneNode().outerHTML}`;
  },
};
