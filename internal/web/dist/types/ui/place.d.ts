/** Puts an open popover beside its button, on the side with more room, and inside the window. */
export declare function place(popover: HTMLElement, anchor: Element): void;
