import { type TemplateResult } from "lit";
import type { Feed } from "../client/feed.js";
import type { Item } from "../client/types.js";
import { type RowActions } from "./row.js";
import { View } from "./view.js";
/** An endless list that draws only the rows near the screen, so its length costs nothing. */
export declare class List extends View {
    #private;
    feed: Feed;
    items: Item[];
    actions: RowActions;
    constructor();
    connectedCallback(): void;
    /** Moves the focus by some rows, or to the first row on screen if none has it. */
    move(step: number): void;
    protected willUpdate(): void;
    protected render(): TemplateResult;
    protected updated(): void;
}
