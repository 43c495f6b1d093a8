// The last update, in the book's symbols and in its own numbers.

import { button } from "../ui/controls.ts";
import { h, setText } from "../ui/dom.ts";

function line(text: string): HTMLElement {
  if (/←| = /.test(text)) return h("p", { class: "equation" }, text);
  // The lab sets the items of a list three spaces apart.
  const items = text.split("   ");
  return h("p", { class: items.length > 1 ? "items" : "muted" }, ...items.map((item) => h("span", {}, item)));
}

export class Explanation {
  readonly element: HTMLElement;
  readonly #heading = h("h2");
  readonly #lines = h("div", { class: "lines" });
  readonly #next: HTMLElement;
  #shown = "";

  constructor(onNext: () => unknown) {
    this.#next = button("Next update", onNext, { kind: "quiet" });
    const header = h("header", {}, this.#heading, this.#next);
    this.element = h(
      "section",
      { class: "card explanation", "aria-label": "Last update" },
      header,
      this.#lines,
    );
    // It keeps its greatest height, or the curve beside it would shake as the lines wrap.
    new ResizeObserver(() => {
      requestAnimationFrame(() => {
        this.#lines.style.minHeight = `${this.#lines.clientHeight}px`;
      });
    }).observe(this.#lines);
  }

  shrink(): void {
    this.#lines.replaceChildren();
    this.#lines.style.minHeight = this.#shown = "";
  }

  show(heading: string, lines: string[], hasMore = false): void {
    setText(this.#heading, heading);
    this.#next.hidden = !hasMore;
    if (lines.join("\n") !== this.#shown) this.#lines.replaceChildren(...lines.map(line));
    this.#shown = lines.join("\n");
  }
}
