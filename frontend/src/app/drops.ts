/** A webview opens whatever file or link is dropped on it, in place of the page. Only text may drop, into a text box. */
export function refuseDropNavigation() {
  const refuse = (event: DragEvent) => {
    const intoBox = event.target instanceof HTMLTextAreaElement || event.target instanceof HTMLInputElement;
    if (!intoBox || event.dataTransfer?.types.includes("Files")) event.preventDefault();
  };
  window.addEventListener("dragover", refuse);
  window.addEventListener("drop", refuse);
}
