export type Severity = "info" | "success" | "warning" | "danger";
/** One user's copy of a notice. */
export interface Item {
    id: string;
    source: string;
    kind: string;
    severity: Severity;
    title: string;
    body: string;
    /** A path inside the application. */
    link: string;
    data: Record<string, unknown> | null;
    dedupeKey: string;
    createdAt: string;
    readAt: string | null;
    resolvedAt: string | null;
    snoozedUntil: string | null;
    expiresAt: string;
}
export interface Filter {
    unread?: boolean;
    /** List the snoozed items, and only those. */
    snoozed?: boolean;
    source?: string;
    kind?: string;
    severity?: Severity | "";
    /** Text to find in the title or body. */
    q?: string;
}
export interface Paging {
    limit?: number;
    /** The `next` of the page before. */
    before?: string | null;
}
export interface Page<T> {
    items: T[];
    next: string | null;
}
export interface InboxPage extends Page<Item> {
    /** What had arrived when the page was fetched. */
    asOf: string;
}
export interface Count {
    unread: number;
    /** There are 100 or more; show "99+". */
    capped: boolean;
}
export interface Mute {
    source: string;
    kind?: string;
}
export interface Preferences {
    muted: Mute[];
    email: boolean;
}
export type OperationState = "held" | "approved" | "executing" | "succeeded" | "failed" | "outcome_unknown" | "rejected" | "cancelled" | "expired" | "refused";
export type Vote = "approve" | "reject";
export type Scope = "decidable" | "mine" | "all";
/** Something that waits, or waited, for approval. */
export interface Operation {
    id: string;
    operation: string;
    summary: string;
    params: Record<string, unknown> | null;
    clusterId: string;
    reason: string;
    link: string;
    state: OperationState;
    source: string;
    requester: string;
    paramsHash: string;
    permission: string;
    quorum: number;
    votes: {
        user: string;
        vote: Vote;
        reason: string;
        at: string;
    }[];
    history: {
        event: OperationState | "voted";
        state: OperationState;
        actor: string;
        message: string;
        at: string;
    }[];
    /** Some of the users who may still vote. */
    approvers: string[];
    url: string;
    createdAt: string;
    expiresAt: string | null;
    canDecide: boolean;
    canCancel: boolean;
}
export interface Me {
    id: string;
    name: string;
    email: string;
    grants: {
        role: string;
        clusterId?: string;
    }[];
    canVote: boolean;
    /** Signed in with the built-in cookie, and so able to manage tokens, sessions and the password. */
    session: boolean;
    hasPassword: boolean;
}
export interface Config {
    appUrl: string;
    /** Built-in sign-in is on. */
    signIn: boolean;
    /** Mail is set up. */
    email: boolean;
}
