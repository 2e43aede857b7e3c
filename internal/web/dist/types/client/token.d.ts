/** Gives a fresh JWT, or nothing when nobody is signed in. */
export type GetToken = () => string | null | undefined | Promise<string | null | undefined>;
/** How long a call or a token may take before it counts as failed. */
export declare const timeoutMs = 10000;
/** Fetches tokens from a route of the host that answers with one as text. */
export declare function tokenFrom(url: string): GetToken;
/** Keeps the host's token until it is about to end. Callers share one request for the next. */
export declare class TokenCache {
    #private;
    /** Whether get() would answer without asking the host. */
    get ready(): boolean;
    /** Resolves to "" when nobody is signed in. */
    get(source: GetToken): Promise<string>;
    forget(): void;
}
