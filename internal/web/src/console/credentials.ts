import { html, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Live } from "../client/live.js";
import { View } from "../ui/view.js";

/** A list of the person's sessions or tokens, each of which can be ended. */
export abstract class Credentials<T extends { id: string }> extends View {
  /** The route of the list, under /api/v1/. */
  protected abstract readonly path: string;
  protected list!: Live<{ items: T[] }>;

  override connectedCallback(): void {
    super.connectedCallback();
    const { client } = this;
    this.list = this.own(client.watch("resync", () => client.api.call<{ items: T[] }>("GET", this.path)));
    // No signal tells of a credential made or used elsewhere.
    this.everyTick(() => this.list.refresh());
  }

  protected async end({ id }: T, done: string): Promise<void> {
    await this.attempt(this.client.api.call("DELETE", `${this.path}/${encodeURIComponent(id)}`), done);
    this.list.refresh();
    // The button that had the focus is about to go.
    this.querySelector("h2")?.focus();
  }

  protected renderList(row: (credential: T) => TemplateResult): TemplateResult {
    const items = this.list.value?.items;
    if (!items) return this.renderAbsent(this.list);
    return html`<ul class="records">${repeat(items, ({ id }) => id, row)}</ul>`;
  }
}
