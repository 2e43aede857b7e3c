const margin = 8;

/** Puts an open popover beside its button, on the side with more room, and inside the window. */
export function place(popover: HTMLElement, anchor: Element): void {
  const box = anchor.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const below = innerHeight - box.bottom - 2 * margin;
  const above = box.top - 2 * margin;
  const { style } = popover;
  style.maxHeight = `${Math.max(below, above)}px`;

  const { offsetWidth: width, offsetHeight: height } = popover;
  const left = box.left > clientWidth / 2 ? box.right - width : box.left;
  style.left = `${Math.max(Math.min(left, clientWidth - width - margin), margin)}px`;
  style.top = `${height <= below + 1 ? box.bottom + margin : box.top - margin - height}px`;
}
