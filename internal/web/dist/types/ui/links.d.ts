import type { Item } from "../client/types.js";
/** The operation that an item is about. Only intray can post as the source `approvals`. */
export declare function approvalOf(item: Item): string | undefined;
/** Where a path inside the application is, given the application's address or "" for this origin. */
export declare function appHref(appUrl: string, path: string): string;
/** False for a click that asks for a new tab or window, which is the browser's to handle. */
export declare function isPlainClick(event: MouseEvent): boolean;
