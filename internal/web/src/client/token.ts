/** Gives a fresh JWT, or nothing when nobody is signed in. */
export type GetToken = () => string | null | undefined | Promise<string | null | undefined>;

/** How long a call or a token may take before it counts as failed. */
export const timeoutMs = 10_000;

/** A token this close to its end is renewed before use. */
const marginMs = 5_000;

/** Fetches tokens from a route of the host that answers with one as text. */
export function tokenFrom(url: string): GetToken {
  return async () => {
    const response = await fetch(url, { cache: "no-store" });
    // A redirect is how many hosts send a stranger to their sign-in page.
    if (response.status === 401 || response.status === 403 || response.redirected) return null;
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response.text();
  };
}

/** Keeps the host's token until it is about to end. Callers share one request for the next. */
export class TokenCache {
  #token?: Promise<string>;
  #goodUntil = 0;
  #fetching = false;

  /** Whether get() would answer without asking the host. */
  get ready(): boolean {
    return Date.now() < this.#goodUntil;
  }

  /** Resolves to "" when nobody is signed in. */
  get(source: GetToken): Promise<string> {
    if (this.#token && (this.#fetching || this.ready)) return this.#token;
    const token = new Promise<string | null | undefined>((resolve, reject) => {
      setTimeout(() => reject(new Error("no token came in time")), timeoutMs);
      Promise.resolve().then(source).then(resolve, reject);
    }).then((text) => text?.trim() ?? "");
    const settle = (goodUntil: number) => {
      if (this.#token !== token) return;
      this.#fetching = false;
      this.#goodUntil = goodUntil;
    };
    token.then(
      (text) => settle(text ? expiry(text) - marginMs : 0),
      () => settle(0),
    );
    this.#fetching = true;
    this.#token = token;
    return token;
  }

  forget(): void {
    this.#token = undefined;
    this.#goodUntil = 0;
  }
}

/** When a JWT ends. Any other token is kept until the server refuses it. */
function expiry(token: string): number {
  try {
    const claims = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    return JSON.parse(atob(claims)).exp * 1000 || Infinity;
  } catch {
    return Infinity;
  }
}
