import { html, type TemplateResult } from "lit";
import type { Filter, Item } from "../client/types.js";
import { icon, icons } from "./icons.js";
import type { Texts } from "./texts.js";

export const severities = ["info", "success", "warning", "danger"] as const;

/** Whether a filter leaves out more than its tab does. */
export function narrows({ q, source, kind, severity }: Filter): boolean {
  return Boolean(q || source || kind || severity);
}

/** A source or kind as it is stored, from how a person typed it. */
export function cleanName(typed: string): string {
  return typed.trim().toLowerCase();
}

/** The fields that narrow a list. Any source or kind can be typed; those seen so far are offered. */
export class FilterForm {
  readonly #seen = { source: new Set<string>(), kind: new Set<string>() };
  #typing?: number;

  constructor(private readonly change: (fields: Filter) => void) {}

  learn(items: Item[]): void {
    for (const { source, kind } of items) {
      this.#seen.source.add(source);
      if (kind) this.#seen.kind.add(kind);
    }
  }

  /** The filter gives the fields their first values only, so that typing is never overwritten. */
  render(filter: Filter, texts: Texts): TemplateResult {
    const name = (field: "source" | "kind") =>
      html`<input type="search" name=${field} list="intray-${field}s" value=${filter[field] ?? ""} maxlength="64"
          aria-label=${texts[field]} placeholder=${texts[field]} autocapitalize="none">
        <datalist id="intray-${field}s">${[...this.#seen[field]].sort().map((seen) => html`<option value=${seen}></option>`)}</datalist>`;
    return html`<form class="filters" part="filters" role="search" autocomplete="off" @input=${this.#typed} @submit=${this.#typed}>
      <label class="search">${icon(icons.search)}
        <input type="search" name="q" value=${filter.q ?? ""} maxlength="200" aria-label=${texts.search} placeholder=${texts.search}>
      </label>
      ${name("source")}${name("kind")}
      <select name="severity" aria-label=${texts.severity}>
        <option value="">${texts.anySeverity}</option>
        ${severities.map((value) => html`<option value=${value} ?selected=${value === filter.severity}>${texts[value]}</option>`)}
      </select>
    </form>`;
  }

  clear(form: HTMLFormElement): void {
    for (const field of form.querySelectorAll<HTMLInputElement>("[name]")) field.value = "";
    this.#apply(form);
  }

  readonly #typed = (event: Event): void => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.#apply(form), 200);
  };

  #apply(form: HTMLFormElement): void {
    const data = new FormData(form);
    this.change({
      q: `${data.get("q")}`.trim(),
      source: cleanName(`${data.get("source")}`),
      kind: cleanName(`${data.get("kind")}`),
      severity: severities.find((severity) => severity === data.get("severity")),
    });
  }
}
