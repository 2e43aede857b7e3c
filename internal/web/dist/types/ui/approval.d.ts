import { type TemplateResult } from "lit";
import type { Operation } from "../client/types.js";
import { type Texts } from "./texts.js";
import { View } from "./view.js";
export declare function stateChip({ state }: Operation, texts: Texts): TemplateResult;
/** Such as "1 of 2 approved". */
export declare function tally({ votes, quorum }: Operation, texts: Texts): string;
/** One held operation: what is asked, where it stands, and the buttons that decide it. */
export declare class Approval extends View {
    #private;
    /** Read once: show another operation in another element. */
    operationId: string;
    private busy;
    connectedCallback(): void;
    protected render(): TemplateResult;
}
