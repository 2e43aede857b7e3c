import { type TemplateResult } from "lit";
import type { Live } from "../client/live.js";
import { View } from "../ui/view.js";
/** A list of the person's sessions or tokens, each of which can be ended. */
export declare abstract class Credentials<T extends {
    id: string;
}> extends View {
    /** The route of the list, under /api/v1/. */
    protected abstract readonly path: string;
    protected list: Live<{
        items: T[];
    }>;
    connectedCallback(): void;
    protected end({ id }: T, done: string): Promise<void>;
    protected renderList(row: (credential: T) => TemplateResult): TemplateResult;
}
