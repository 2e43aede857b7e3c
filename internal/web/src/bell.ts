// The script that a host's page loads. It defines <intray-bell>, and exports the client too.

export { Bell, type BellEvents } from "./bell/bell.js";
export * from "./client.js";
export type { Texts } from "./ui/texts.js";
