import { html, nothing, type TemplateResult } from "lit";
import type { Client } from "../client/client.js";
import type { Count } from "../client/types.js";
import type { Texts } from "./texts.js";

/** The count as people see it, and "" when nothing is unread. */
export function badgeText({ unread, capped }: Count): string {
  return capped || unread > 99 ? "99+" : `${unread || ""}`;
}

/** Says so while what is on screen may be out of date. */
export function offlineNote(client: Client, texts: Texts): TemplateResult {
  const offline = client.status === "offline";
  return html`<div role="status">${
    offline
      ? html`<p class="message offline" part="offline" data-tone="warning">${texts.offline}</p>`
      : nothing
  }</div>`;
}
