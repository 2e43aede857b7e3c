import type { Item } from "../client/types.js";

/** The operation that an item is about. Only intray can post as the source `approvals`. */
export function approvalOf(item: Item): string | undefined {
  return item.source === "approvals" ? /^\/approvals\/([^/?#]+)$/.exec(item.link)?.[1] : undefined;
}

/** Where a path inside the application is, given the application's address or "" for this origin. */
export function appHref(appUrl: string, path: string): string {
  return appUrl.replace(/\/+$/, "") + path;
}

/** False for a click that asks for a new tab or window, which is the browser's to handle. */
export function isPlainClick(event: MouseEvent): boolean {
  return !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}
