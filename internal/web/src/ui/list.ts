import { html, nothing, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Feed } from "../client/feed.js";
import type { Item } from "../client/types.js";
import { type RowActions, row } from "./row.js";
import { define, loading, View } from "./view.js";

/** Stands for the height of a row that has not been drawn yet. */
const guessedHeight = 84;
/** How far beyond the visible part rows are drawn. */
const overscan = 600;
/** How many items beyond the drawn ones are fetched ahead. */
const readAhead = 20;

/** An endless list that draws only the rows near the screen, so its length costs nothing. */
export class List extends View {
  @property({ attribute: false }) feed!: Feed;
  @property({ attribute: false }) items: Item[] = [];
  @property({ attribute: false }) actions!: RowActions;

  readonly #heights = new Map<string, number>();
  #first = 0;
  #end = 0;
  #above = 0;
  #below = 0;
  /** The row that had the focus when this update began. */
  #focused?: { id: string; position: number };

  constructor() {
    super();
    this.addEventListener("scroll", () => this.requestUpdate(), { passive: true });
    this.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.move(step);
    });
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.tabIndex = -1;
    const sizes = new ResizeObserver(() => this.requestUpdate());
    sizes.observe(this);
    this.onDisconnect(() => sizes.disconnect());
  }

  /** Moves the focus by some rows, or to the first row on screen if none has it. */
  move(step: number): void {
    const rows = this.#rows();
    const focused = this.#focusedRow();
    const { top } = this.getBoundingClientRect();
    const next = focused
      ? rows[rows.indexOf(focused) + step]
      : rows.find((row) => row.getBoundingClientRect().top >= top - 1);
    focusRow(next);
    next?.scrollIntoView({ block: "nearest" });
    // Scroll events wait for a frame, and a held key does not.
    this.requestUpdate();
  }

  #rows(): HTMLElement[] {
    return [...this.querySelectorAll("li")];
  }

  #focusedRow(): HTMLElement | undefined {
    const active = (this.getRootNode() as Document | ShadowRoot).activeElement;
    return this.#rows().find((row) => row.contains(active));
  }

  protected override willUpdate(): void {
    // Hidden behind another view, it has no sizes and keeps its rows.
    if (this.hasUpdated && !this.clientHeight) return;
    const focused = this.#focusedRow();
    this.#focused = focused && { id: focused.dataset.id ?? "", position: Number(focused.ariaPosInSet) - 1 };
    for (const row of this.#rows())
      this.#heights.set(row.dataset.id ?? "", row.getBoundingClientRect().height);

    const top = this.scrollTop - overscan;
    const bottom = this.scrollTop + this.clientHeight + overscan;
    let y = 0;
    this.#first = this.#end = this.#above = this.#below = 0;
    for (const item of this.items) {
      const height = this.#heights.get(item.id) ?? guessedHeight;
      if (y > bottom) {
        this.#below += height;
      } else {
        this.#end++;
        if (y + height < top) {
          this.#first++;
          this.#above += height;
        }
      }
      y += height;
    }
  }

  protected override render(): TemplateResult {
    const drawn = this.items.slice(this.#first, this.#end);
    return html`<div class="spacer"></div>
      <ul part="list">${repeat(
        drawn,
        (item) => item.id,
        (item, index) => row(item, this.#first + index, this.context, this.actions),
      )}</ul>
      <div class="spacer"></div>
      ${this.feed.hasMore ? loading(this.texts) : nothing}`;
  }

  protected override updated(): void {
    // Set through the CSSOM, which a strict Content-Security-Policy allows.
    const [above, below] = this.querySelectorAll<HTMLElement>(".spacer");
    above?.style.setProperty("height", `${this.#above}px`);
    below?.style.setProperty("height", `${this.#below}px`);
    this.feed.see(this.#first, this.#end + readAhead);

    // When the focused row goes, the focus passes to the row that took its place.
    const lost = this.#focused;
    this.#focused = undefined;
    if (!lost || this.#focusedRow()) return;
    const rows = this.#rows();
    const heir = Math.min(lost.position, this.items.length - 1) - this.#first;
    const next = rows.find((row) => row.dataset.id === lost.id) ?? rows[heir];
    if (next) focusRow(next);
    else this.focus({ preventScroll: true });
  }
}

function focusRow(row?: HTMLElement): void {
  row?.querySelector<HTMLElement>(".title")?.focus({ preventScroll: true });
}

define("intray-list", List);
