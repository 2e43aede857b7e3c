import { html, render } from "lit";
import { icon } from "./icons.js";
import { place } from "./place.js";

export interface Choice {
  icon: string;
  label: string;
  run(): void;
}

/** Shows choices in a popover beside a button, and gives the button the focus back afterwards. */
export function showMenu(menu: HTMLElement, button: HTMLElement, choices: Choice[]): void {
  const choose = (choice: Choice) => {
    menu.hidePopover();
    choice.run();
  };
  render(
    choices.map(
      (choice) =>
        html`<button type="button" role="menuitem" tabindex="-1" @click=${() => choose(choice)}>${icon(choice.icon)}${choice.label}</button>`,
    ),
    menu,
  );
  const buttons = [...menu.querySelectorAll("button")];
  menu.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step)
      buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length)?.focus();
    else if (event.key === "Tab" || event.key === "Escape") menu.hidePopover();
    else return;
    event.preventDefault();
  };
  menu.onbeforetoggle = (event) => {
    if (event.newState === "closed") button.focus();
  };
  menu.showPopover();
  place(menu, button);
  buttons[0]?.focus();
}
