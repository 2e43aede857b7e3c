import { type TemplateResult } from "lit";
import type { Api } from "../client/api.js";
import type { Mute, Preferences } from "../client/types.js";
import { View } from "./view.js";
export declare function muteName({ source, kind }: Mute): string;
export declare function withMute(api: Api, mute: Mute, muted: boolean): Promise<Preferences>;
/** The email switch, and what is muted. */
export declare class PreferencesView extends View {
    #private;
    connectedCallback(): void;
    protected render(): TemplateResult;
}
