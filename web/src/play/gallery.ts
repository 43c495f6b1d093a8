// Everything that can be played, each on a card with its board.

import { BoardView } from "../board/view.ts";
import { h } from "../ui/dom.ts";
import type { Exhibit } from "./types.ts";

export function gallery(exhibits: Exhibit[], hrefOf: (name: string) => string): HTMLElement {
  function card({ name, about, board }: Exhibit): HTMLElement {
    const view = new BoardView(`The board of ${name}`);
    if (board) view.show(board);
    return h(
      "a",
      { class: "card exhibit", href: hrefOf(name), "data-name": name },
      h("div", { class: "picture", "aria-hidden": true }, board && view.element),
      h("div", {}, h("h3", {}, name), h("p", { class: "muted" }, about)),
    );
  }
  function shelf(title: string, isGame: boolean): HTMLElement {
    const cards = exhibits.filter((exhibit) => exhibit.is_game === isGame).map(card);
    return h("section", { class: "stack" }, h("h2", {}, title), h("div", { class: "shelf" }, ...cards));
  }
  return h(
    "div",
    { class: "gallery" },
    shelf("Against an agent or a friend", true),
    shelf("On your own, as an agent would", false),
  );
}
