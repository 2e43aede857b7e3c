import type { Filter, Scope } from "../client/types.js";
/** The folder of the console. Under a host or proxy it is not the root of the origin. */
export declare const root: URL;
export type Route = {
    page: "inbox";
    filter: Filter;
} | {
    page: "approvals";
    scope: Scope;
} | {
    page: "approval";
    id: string;
} | {
    page: "settings" | "sign-in" | "missing";
};
export declare function href(path: string): string;
/** Reads the address bar. The server's pagePaths lists the same paths. */
export declare function currentRoute(): Route;
/** Changes the address, and has the console draw it. */
export declare function go(url: string, how?: "pushState" | "replaceState"): void;
