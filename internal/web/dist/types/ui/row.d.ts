import { type TemplateResult } from "lit";
import type { Item } from "../client/types.js";
import type { Context } from "./view.js";
export interface RowActions {
    open(item: Item, event: MouseEvent): void;
    toggleRead(item: Item): void;
    delete(item: Item): void;
    showMenu(item: Item, button: HTMLElement): void;
}
/** Draws one item. Everything in it that a source wrote is bound as text. */
export declare function row(item: Item, position: number, context: Context, actions: RowActions): TemplateResult;
