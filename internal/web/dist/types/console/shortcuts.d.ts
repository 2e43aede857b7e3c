import { type ReactiveController, type ReactiveElement, type TemplateResult } from "lit";
import type { Inbox } from "../ui/inbox.js";
/** The console's keyboard shortcuts, and the dialog that lists them. */
export declare class Shortcuts implements ReactiveController {
    #private;
    constructor(host: ReactiveElement, inbox: () => Inbox | null);
    hostConnected(): void;
    hostDisconnected(): void;
    showHelp(): void;
    renderHelp(): TemplateResult;
}
