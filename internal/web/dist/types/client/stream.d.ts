import { type Http } from "./http.js";
export type Signal = "resync" | "inbox" | "held";
export type StreamStatus = "connecting" | "live" | "offline" | "paused";
export interface StreamListener {
    signal(signal: Signal): void;
    status(status: StreamStatus): void;
}
/**
 * Keeps the user's stream open. It reads with fetch, because EventSource can send no token and
 * gives up for good on a 502.
 */
export declare class Stream {
    #private;
    constructor(http: Http, listener: StreamListener);
    /** Connects now, in place of any connection or wait. */
    connect(): Promise<void>;
    close(): void;
}
