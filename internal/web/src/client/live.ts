import { backoffMs } from "./backoff.js";
import { ApiError } from "./http.js";
import { Observable } from "./observable.js";

/** The least time between the starts of two fetches of one value. */
const gapMs = 250;

/**
 * A value fetched from the server, and fetched again when it may have changed. One fetch counts
 * at a time, so an old answer never replaces a newer one, and any number of calls to refresh()
 * meanwhile cause one more.
 */
export class Live<T> extends Observable {
  /** Undefined until the first answer. */
  value?: T;
  /** Why the latest fetch failed. A temporary failure is retried. */
  error?: ApiError;

  readonly #load: () => Promise<T>;
  #current?: object;
  #wanted = false;
  #paused = true;
  #failures = 0;
  #startedAt = -Infinity;
  #timer?: number;

  constructor(load: () => Promise<T>) {
    super();
    this.#load = load;
  }

  /** Fetches soon. */
  refresh(): void {
    this.#wanted = true;
    this.#schedule(this.#startedAt + gapMs - performance.now());
  }

  /** Forgets the value and any answer under way, and fetches at once. */
  reset(): void {
    this.value = this.error = this.#current = undefined;
    this.#wanted = true;
    this.#schedule(0);
    this.notify();
  }

  /** Takes a value that a call returned, in place of any older answer under way. */
  set(value: T): void {
    this.value = value;
    this.#current = undefined;
    this.refresh();
    this.notify();
  }

  /** Stops fetching until resume(), and ignores any answer under way. */
  pause(): void {
    this.#paused = true;
    this.#current = undefined;
    clearTimeout(this.#timer);
  }

  resume(): void {
    this.#paused = false;
    this.refresh();
  }

  /** Fetches at once, unless a fetch is under way or waits to be retried. */
  protected hurry(): void {
    if (this.#current || this.error) return;
    this.#wanted = true;
    this.#schedule(0);
  }

  #schedule(waitMs: number): void {
    if (this.#paused || this.#current || !this.#wanted) return;
    clearTimeout(this.#timer);
    // No timer unless needed: a background tab gets one only every second.
    if (waitMs > 0) this.#timer = setTimeout(() => this.#fetch(), waitMs);
    else this.#fetch();
  }

  async #fetch(): Promise<void> {
    const attempt = {};
    this.#current = attempt;
    this.#wanted = false;
    this.#startedAt = performance.now();
    const answer = await this.#load().then(
      (value) => ({ value, error: undefined }),
      (error) => ({ value: undefined, error: ApiError.from(error) }),
    );
    if (this.#current !== attempt) return;

    this.#current = undefined;
    this.error = answer.error;
    if (answer.error?.temporary) {
      this.#wanted = true;
      this.#schedule(backoffMs(this.#failures++, answer.error.retryAfterMs));
    } else {
      this.value = answer.value;
      this.#failures = 0;
      if (this.#wanted) this.refresh();
    }
    this.notify();
  }
}
