/** Makes a Radix onCloseAutoFocus that lets place put the focus, unless the person has already put it somewhere. */
export function focusWith(place: (() => void) | undefined) {
  return (event: Event) => {
    if (!place) return;
    event.preventDefault();
    if (document.activeElement === document.body) place();
  };
}
