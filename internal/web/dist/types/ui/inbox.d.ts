import { type TemplateResult } from "lit";
import type { Filter, Item } from "../client/types.js";
import "./list.js";
import type { List } from "./list.js";
import type { RowActions } from "./row.js";
import { View } from "./view.js";
/** The tabs, filters and list of an inbox, and what can be done to its items. */
export declare class Inbox extends View implements RowActions {
    #private;
    /** Read once. Changes are told by the event `filter`. */
    firstFilter: Filter;
    private filtering;
    list: List | null;
    private form;
    private menu;
    connectedCallback(): void;
    open(item: Item, event: MouseEvent): void;
    toggleRead(item: Item): void;
    delete(item: Item): void;
    showMenu(item: Item, button: HTMLElement): void;
    /** Under a filter this marks only what is listed, since "all" would reach what it hides. */
    markAllRead(): void;
    focusSearch(): Promise<void>;
    protected willUpdate(): void;
    protected render(): TemplateResult;
}
