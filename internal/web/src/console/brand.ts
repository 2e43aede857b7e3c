import { html } from "lit";
import { href } from "./routes.js";

export const brand = html`<span class="brand"><img src=${href("icon.svg")} alt="" width="28" height="28">intray</span>`;
