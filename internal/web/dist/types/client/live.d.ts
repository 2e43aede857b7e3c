import { ApiError } from "./http.js";
import { Observable } from "./observable.js";
/**
 * A value fetched from the server, and fetched again when it may have changed. One fetch counts
 * at a time, so an old answer never replaces a newer one, and any number of calls to refresh()
 * meanwhile cause one more.
 */
export declare class Live<T> extends Observable {
    #private;
    /** Undefined until the first answer. */
    value?: T;
    /** Why the latest fetch failed. A temporary failure is retried. */
    error?: ApiError;
    constructor(load: () => Promise<T>);
    /** Fetches soon. */
    refresh(): void;
    /** Forgets the value and any answer under way, and fetches at once. */
    reset(): void;
    /** Takes a value that a call returned, in place of any older answer under way. */
    set(value: T): void;
    /** Stops fetching until resume(), and ignores any answer under way. */
    pause(): void;
    resume(): void;
    /** Fetches at once, unless a fetch is under way or waits to be retried. */
    protected hurry(): void;
}
