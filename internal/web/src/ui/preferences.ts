import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { Api } from "../client/api.js";
import type { Live } from "../client/live.js";
import type { Config, Mute, Preferences } from "../client/types.js";
import { cleanName } from "./filters.js";
import { define, submitted, View } from "./view.js";

export function muteName({ source, kind }: Mute): string {
  return kind ? `${source} / ${kind}` : source;
}

/** The end of the queue of edits. Each replaces all preferences, so two at once would lose one. */
let edits: Promise<unknown> = Promise.resolve();

/** Starts from the server's copy, which another device may have changed. */
function edit(api: Api, fields: (current: Preferences) => Partial<Preferences>): Promise<Preferences> {
  const edited = edits.then(async () => {
    const current = await api.preferences();
    return api.setPreferences({ ...current, ...fields(current) });
  });
  edits = edited.catch(() => {});
  return edited;
}

export function withMute(api: Api, mute: Mute, muted: boolean): Promise<Preferences> {
  return edit(api, (current) => {
    const others = current.muted.filter((other) => muteName(other) !== muteName(mute));
    return { muted: muted ? [...others, mute] : others };
  });
}

/** The email switch, and what is muted. */
export class PreferencesView extends View {
  #preferences!: Live<Preferences>;
  #config!: Live<Config>;
  /** Where the person put the switch, until the server has answered. */
  #email?: boolean;

  override connectedCallback(): void {
    super.connectedCallback();
    const { client } = this;
    this.#preferences = this.own(client.watch("inbox", () => client.api.preferences()));
    this.#config = this.own(client.watch("resync", () => client.api.config()));
  }

  async #save(saving: Promise<Preferences>): Promise<boolean> {
    const saved = await this.attempt(saving);
    if (saved) this.#preferences.set(await saving);
    return saved;
  }

  async #switchEmail(event: Event): Promise<void> {
    const email = (event.target as HTMLInputElement).checked;
    this.#email = email;
    await this.#save(edit(this.client.api, () => ({ email })));
    this.#email = undefined;
    this.requestUpdate();
  }

  async #mute(event: SubmitEvent): Promise<void> {
    const field = submitted(event);
    const form = event.target as HTMLFormElement;
    const mute = { source: cleanName(field("source")), kind: cleanName(field("kind")) || undefined };
    if (await this.#save(withMute(this.client.api, mute, true))) form.reset();
  }

  async #unmute(mute: Mute): Promise<void> {
    if (await this.#save(withMute(this.client.api, mute, false)))
      this.querySelector<HTMLElement>("form input")?.focus();
  }

  protected override render(): TemplateResult {
    const { texts } = this;
    const preferences = this.#preferences.value;
    if (!preferences) return this.renderAbsent(this.#preferences);
    return html`${
      this.#config.value?.email
        ? html`<label class="switch">
            <span><strong>${texts.email}</strong><span class="hint">${texts.emailHint}</span></span>
            <input type="checkbox" role="switch" .checked=${live(this.#email ?? preferences.email)} @change=${this.#switchEmail}>
          </label>`
        : nothing
    }
      <section>
        <h3>${texts.muted}</h3>
        <p class="hint">${texts.mutedHint}</p>
        <ul class="records">${preferences.muted.map(
          (mute) =>
            html`<li><code>${muteName(mute)}</code>
              <button type="button" aria-label="${texts.unmute} ${muteName(mute)}" @click=${() => this.#unmute(mute)}>${texts.unmute}</button>
            </li>`,
        )}</ul>
        <form class="fields" autocomplete="off" @submit=${this.#mute}>
          <label>${texts.source}<input name="source" required autocapitalize="none"></label>
          <label>${texts.kind}<input name="kind" placeholder=${texts.anyKind} autocapitalize="none"></label>
          <button>${texts.mute}</button>
        </form>
        ${this.renderMessage()}
      </section>`;
  }
}

define("intray-preferences", PreferencesView);
