import { html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Live } from "../client/live.js";
import type { Operation, Page, Scope } from "../client/types.js";
import { stateChip, tally } from "../ui/approval.js";
import { icons } from "../ui/icons.js";
import { define, placeholder, View } from "../ui/view.js";
import { href } from "./routes.js";

const pageSize = 50;

const scopes: Record<Scope, { label: string; empty: string; hint: string }> = {
  decidable: {
    label: "To decide",
    empty: "Nothing waits for you",
    hint: "Requests that you can vote on appear here.",
  },
  mine: {
    label: "Mine",
    empty: "You have asked for nothing",
    hint: "Requests made by you or in your name appear here.",
  },
  all: {
    label: "All",
    empty: "Nothing to audit",
    hint: "This lists the clusters where you hold operation:audit.",
  },
};

/** The held operations of one scope, a page at a time. */
class Approvals extends View {
  @property({ attribute: false }) scope: Scope = "decidable";

  #page!: Live<Page<Operation>>;
  /** The cursor of each page that the person has stepped to. */
  #cursors: string[] = [];

  override connectedCallback(): void {
    super.connectedCallback();
    const { client } = this;
    const load = () =>
      client.api.operations({ scope: this.scope, limit: pageSize, before: this.#cursors.at(-1) });
    this.#page = this.own(client.watch("held", load));
    // Signals go to those who asked or were asked, and an auditor is neither.
    this.everyTick(() => this.scope === "all" && this.#page.refresh());
  }

  #turn(cursors: string[]): void {
    this.#cursors = cursors;
    this.#page.reset();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (this.hasUpdated && changed.has("scope")) this.#turn([]);
  }

  protected override render(): TemplateResult {
    const next = this.#page.value?.next;
    const cursors = this.#cursors;
    return html`<div class="toolbar">
        <nav class="tabs" aria-label="Which approvals">${Object.entries(scopes).map(
          ([scope, { label }]) =>
            html`<a href=${href(`approvals?scope=${scope}`)} data-route aria-current=${scope === this.scope ? "page" : nothing}>${label}</a>`,
        )}</nav>
        ${
          next || cursors.length > 0
            ? html`<button type="button" aria-disabled=${cursors.length === 0} @click=${() => this.#turn(cursors.slice(0, -1))}>Newer</button>
              <button type="button" aria-disabled=${!next} @click=${() => next && this.#turn([...cursors, next])}>Older</button>`
            : nothing
        }
      </div>
      ${this.#renderList()}`;
  }

  #renderList(): TemplateResult {
    const { value: page, error } = this.#page;
    const { empty, hint } = scopes[this.scope];
    if (error?.status === 403 || page?.items.length === 0) return placeholder(icons.shield, empty, hint);
    if (!page) return this.renderAbsent(this.#page);
    return html`<ul class="operations">${repeat(
      page.items,
      (operation) => operation.id,
      (operation) => this.#renderRow(operation),
    )}</ul>`;
  }

  #renderRow(operation: Operation): TemplateResult {
    const { texts, clock, approvalHref } = this.context;
    const facts = [
      clock.tag(operation.createdAt),
      operation.requester || operation.source,
      operation.operation,
      operation.clusterId,
      operation.state === "held" && tally(operation, texts),
    ];
    return html`<li><a href=${approvalHref(operation.id)} data-route>
      <div>
        <strong dir="auto">${operation.summary}</strong>
        <p class="meta">${facts.filter(Boolean).map((fact) => html`<span>${fact}</span>`)}</p>
      </div>
      ${stateChip(operation, texts)}
    </a></li>`;
  }
}

define("intray-approvals", Approvals);
