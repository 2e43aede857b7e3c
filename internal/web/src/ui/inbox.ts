import { html, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import { isSnoozed } from "../client/change.js";
import type { Feed } from "../client/feed.js";
import type { Filter, Item, Mute } from "../client/types.js";
import { FilterForm, narrows } from "./filters.js";
import { icon, icons } from "./icons.js";
import { approvalOf, isPlainClick } from "./links.js";
import "./list.js";
import type { List } from "./list.js";
import { type Choice, showMenu } from "./menu.js";
import { muteName, withMute } from "./preferences.js";
import type { RowActions } from "./row.js";
import { fill } from "./texts.js";
import { morning } from "./time.js";
import { define, placeholder, View } from "./view.js";

/** How long a click waits for a token before it leaves the page anyway. */
const leaveMs = 2000;

/** The tabs, filters and list of an inbox, and what can be done to its items. */
export class Inbox extends View implements RowActions {
  /** Read once. Changes are told by the event `filter`. */
  @property({ attribute: false }) firstFilter: Filter = {};
  @state() private filtering = false;

  @query("intray-list") list!: List | null;
  @query("form") private form!: HTMLFormElement;
  @query(".menu") private menu!: HTMLElement;

  #feed!: Feed;
  readonly #filters = new FilterForm((fields) => this.#filter(fields));

  override connectedCallback(): void {
    super.connectedCallback();
    this.#feed = this.own(this.client.feed(this.#feed?.filter ?? this.firstFilter));
    this.filtering = narrows(this.#feed.filter);
  }

  open(item: Item, event: MouseEvent): void {
    if (event.button > 1) return;
    const leavesInTime = item.readAt || this.client.api.ready;
    const marked = item.readAt ? undefined : this.attempt(this.client.markRead([item]));
    if (!item.link || !isPlainClick(event)) return;

    const approval = approvalOf(item);
    if (approval) {
      event.preventDefault();
      this.context.openApproval(approval);
    } else if (!this.context.mayFollow(item.link, item)) {
      event.preventDefault();
    } else if (!leavesInTime) {
      // The call needs a new token first, and leaving now would lose it.
      event.preventDefault();
      const { href } = event.currentTarget as HTMLAnchorElement;
      Promise.race([marked, new Promise((done) => setTimeout(done, leaveMs))]).then(() =>
        location.assign(href),
      );
    }
  }

  toggleRead(item: Item): void {
    this.attempt(item.readAt ? this.client.markUnread([item]) : this.client.markRead([item]));
  }

  delete(item: Item): void {
    this.attempt(this.client.delete(item));
  }

  showMenu(item: Item, button: HTMLElement): void {
    const { texts } = this;
    const snooze = (label: string, until: () => Date | null): Choice => ({
      icon: icons.clock,
      label,
      run: () => this.attempt(this.client.snooze([item], until())),
    });
    const mute = (mute: Mute): Choice => {
      const name = muteName(mute);
      const run = () => this.attempt(withMute(this.client.api, mute, true), fill(texts.mutedNamed, { name }));
      return { icon: icons.mute, label: fill(texts.muteNamed, { name }), run };
    };
    const { source, kind } = item;
    const approvals = source === "approvals";
    showMenu(this.menu, button, [
      ...(isSnoozed(item) ? [snooze(texts.wake, () => null)] : []),
      snooze(texts.snoozeHour, () => new Date(Date.now() + 3_600_000)),
      snooze(texts.snoozeTomorrow, () => morning(1)),
      snooze(texts.snoozeWeek, () => morning(7 - ((new Date().getDay() + 6) % 7))),
      ...(kind && !(approvals && kind === "request") ? [mute({ source, kind })] : []),
      ...(approvals ? [] : [mute({ source })]),
    ]);
  }

  /** Under a filter this marks only what is listed, since "all" would reach what it hides. */
  markAllRead(): void {
    const feed = this.#feed;
    const unread = feed.items.filter((item) => !item.readAt);
    if (!feed.asOf || (this.#partial && unread.length === 0)) return;
    this.attempt(this.#partial ? this.client.markRead(unread) : this.client.markAllRead(feed.asOf));
  }

  async focusSearch(): Promise<void> {
    this.filtering = true;
    await this.updateComplete;
    this.form.querySelector("input")?.focus();
  }

  get #partial(): boolean {
    return Boolean(this.#feed.filter.snoozed) || narrows(this.#feed.filter);
  }

  #filter(fields: Filter): void {
    this.#feed.filter = { ...this.#feed.filter, ...fields };
    this.dispatchEvent(new CustomEvent("filter", { detail: this.#feed.filter }));
  }

  #toggleFilters(): void {
    if (!this.filtering) {
      this.focusSearch();
      return;
    }
    // A filter that is out of sight would look like lost items.
    this.filtering = false;
    if (narrows(this.#feed.filter)) this.#filters.clear(this.form);
  }

  protected override willUpdate(): void {
    this.#filters.learn(this.#feed.items);
    // The last row is about to go, and the focus with it.
    if (this.#feed.items.length === 0 && this.list?.matches(":focus-within")) {
      this.querySelector<HTMLElement>(".tabs [aria-pressed=true]")?.focus();
    }
  }

  protected override render(): TemplateResult {
    const { texts } = this;
    const { filter, items } = this.#feed;
    const tab = (label: string, unread: boolean, snoozed: boolean) => {
      const chosen = unread === Boolean(filter.unread) && snoozed === Boolean(filter.snoozed);
      return html`<button type="button" aria-pressed=${chosen} @click=${() => this.#filter({ unread, snoozed })}>${label}</button>`;
    };
    const anyUnread = this.#partial ? items.some((item) => !item.readAt) : this.client.count.unread > 0;
    const markLabel = this.#partial ? texts.markListedRead : texts.markAllRead;

    return html`<div class="toolbar ${this.filtering ? "filtering" : ""}" part="toolbar">
        <div class="tabs" part="tabs">
          ${tab(texts.all, false, false)}${tab(texts.unread, true, false)}${tab(texts.snoozed, false, true)}
        </div>
        <button class="icon show-filters" type="button" title=${texts.filter} aria-label=${texts.filter}
          aria-expanded=${this.filtering} @click=${this.#toggleFilters}>${icon(icons.search)}</button>
        <button class="icon mark-all" type="button" title=${markLabel} aria-label=${markLabel} aria-disabled=${!anyUnread}
          @click=${this.markAllRead}>${icon(icons.checks)}<span>${markLabel}</span></button>
        ${this.#filters.render(filter, texts)}
      </div>
      ${this.renderMessage()}${this.#renderItems()}
      <div class="menu" part="menu" popover role="menu" aria-label=${texts.more}></div>`;
  }

  #renderItems(): TemplateResult {
    const { texts } = this;
    const feed = this.#feed;
    if (!feed.value) return this.renderAbsent(feed);
    if (feed.items.length > 0 || feed.hasMore) {
      return html`<intray-list .context=${this.context} .feed=${feed} .items=${feed.items} .actions=${this}></intray-list>`;
    }
    if (narrows(feed.filter)) {
      const clear = html`<button type="button" @click=${() => this.#filters.clear(this.form)}>${texts.clearFilters}</button>`;
      return placeholder(icons.search, texts.emptyFiltered, clear);
    }
    if (feed.filter.snoozed) return placeholder(icons.clock, texts.emptySnoozed);
    if (feed.filter.unread) return placeholder(icons.checks, texts.emptyUnread);
    return placeholder(icons.tray, texts.emptyAll, texts.emptyAllHint);
  }
}

define("intray-inbox", Inbox);
