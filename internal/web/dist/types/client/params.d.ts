/** A parameter of an operation, its value written as JSON. */
export interface Param {
    name: string;
    value: string;
}
/** Spells out characters that would hide or reorder what an approver reads. */
export declare function reveal(text: string): string;
/**
 * Reads `params` from the JSON text of an operation. JSON.parse would round long numbers and
 * reorder numeric keys, and people must approve exactly what will run.
 */
export declare function exactParams(operation: string): Param[];
