import { type TemplateResult } from "lit";
import type { Client } from "../client/client.js";
import type { Count } from "../client/types.js";
import type { Texts } from "./texts.js";
/** The count as people see it, and "" when nothing is unread. */
export declare function badgeText({ unread, capped }: Count): string;
/** Says so while what is on screen may be out of date. */
export declare function offlineNote(client: Client, texts: Texts): TemplateResult;
