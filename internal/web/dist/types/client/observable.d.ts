/** Something whose state a page draws. */
export declare class Observable {
    #private;
    /** Calls the listener after every change, until the returned function is called. */
    subscribe(listener: () => void): () => void;
    protected notify(): void;
}
