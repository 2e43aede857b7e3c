import type { Api } from "./api.js";
import { type Change, isSnoozed } from "./change.js";
import { Live } from "./live.js";
import type { Filter, InboxPage, Item } from "./types.js";

const pageSize = 50;

interface HeldPage extends InboxPage {
  /** The feed's generation when the page was fetched. An earlier one is out of date. */
  generation: number;
}

/**
 * A live list of items, newest first, fetched as far as the person scrolls. After a signal it
 * refetches only the pages in view, so the cost does not grow with the depth.
 */
export class Feed extends Live<HeldPage[]> {
  /** What to draw, with the person's unanswered changes already made. */
  items: Item[] = [];

  readonly #api: Api;
  readonly #pending: Set<Change>;
  #filter: Filter;
  #generation = 0;
  #first = 0;
  #last = 0;

  constructor(api: Api, filter: Filter, pending: Set<Change>) {
    super(() => this.#fetchView());
    this.#api = api;
    this.#filter = filter;
    this.#pending = pending;
  }

  get filter(): Filter {
    return this.#filter;
  }

  set filter(filter: Filter) {
    this.#filter = filter;
    this.reset();
  }

  /** Whether older items remain to be fetched. */
  get hasMore(): boolean {
    return Boolean(this.value?.at(-1)?.next);
  }

  /** What had arrived when the top of the list was fetched. */
  get asOf(): string | undefined {
    return this.value?.[0]?.asOf;
  }

  /** Says which positions are on screen. Those are fetched and kept up to date. */
  see(first: number, last: number): void {
    this.#first = first;
    this.#last = last;
    const usable = this.#usablePages();
    if (!this.value || this.error || this.#covers(usable)) return;
    // Only new pages skip the wait that bounds the fetches in a burst of signals.
    if (usable.length === this.value.length) this.hurry();
    else super.refresh();
  }

  /** Fetches another page, for a list that draws everything it has. */
  more(): void {
    this.see(0, this.items.length);
  }

  override refresh(): void {
    this.#generation++;
    super.refresh();
  }

  override reset(): void {
    this.#first = this.#last = 0;
    super.reset();
  }

  /** @internal Redraws after the pending changes changed, keeping one that the server accepted. */
  settle(accepted?: Change): void {
    if (accepted) {
      this.value = this.value?.map((page) => ({ ...page, items: this.#apply(page.items, accepted) }));
    }
    this.notify();
  }

  protected override notify(): void {
    this.items = this.value?.flatMap((page) => page.items) ?? [];
    for (const change of this.#pending) this.items = this.#apply(this.items, change);
    super.notify();
  }

  #apply(items: Item[], change: Change): Item[] {
    const { unread, snoozed = false } = this.#filter;
    return items.flatMap((item) => {
      const changed = change.item(item);
      if (changed === item) return item;
      return changed && isSnoozed(changed) === snoozed && !(unread && changed.readAt) ? changed : [];
    });
  }

  /** The pages before the first one that is both out of date and not scrolled past. */
  #usablePages(): HeldPage[] {
    const pages = this.value ?? [];
    let end = 0;
    const stale = pages.findIndex((page) => {
      end += page.items.length;
      return page.generation < this.#generation && (end >= this.#first || page === pages.at(-1));
    });
    return stale < 0 ? [...pages] : pages.slice(0, stale);
  }

  #covers(pages: HeldPage[]): boolean {
    const length = pages.reduce((sum, page) => sum + page.items.length, 0);
    return length > this.#last || pages.at(-1)?.next === null;
  }

  async #fetchView(): Promise<HeldPage[]> {
    const pages = this.#usablePages();
    const generation = this.#generation;
    const filter = this.#filter;
    while (!this.#covers(pages)) {
      const page = await this.#api.list({ ...filter, limit: pageSize, before: pages.at(-1)?.next });
      pages.push({ ...page, generation });
    }
    return pages;
  }
}
