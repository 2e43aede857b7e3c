import { type TemplateResult } from "lit";
import type { Filter, Item } from "../client/types.js";
import type { Texts } from "./texts.js";
export declare const severities: readonly ["info", "success", "warning", "danger"];
/** Whether a filter leaves out more than its tab does. */
export declare function narrows({ q, source, kind, severity }: Filter): boolean;
/** A source or kind as it is stored, from how a person typed it. */
export declare function cleanName(typed: string): string;
/** The fields that narrow a list. Any source or kind can be typed; those seen so far are offered. */
export declare class FilterForm {
    #private;
    private readonly change;
    constructor(change: (fields: Filter) => void);
    learn(items: Item[]): void;
    /** The filter gives the fields their first values only, so that typing is never overwritten. */
    render(filter: Filter, texts: Texts): TemplateResult;
    clear(form: HTMLFormElement): void;
}
