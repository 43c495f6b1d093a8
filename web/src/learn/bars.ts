// A state's values, action by action.

import { h, setText } from "../ui/dom.ts";
import { aligned } from "../ui/numbers.ts";
import type { StateValues } from "./types.ts";

export interface Bar {
  name: string;
  value: number | null;
  isBest: boolean;
  isTaken: boolean;
}

/** Of more actions, the best are shown. */
const MAX_BARS = 10;
/** A state may go by its whole position. */
const MAX_HEADING = 40;

export function barsOf({ v, q, best }: StateValues, actions: string[], taken: number | null): Bar[] {
  if (q.length === 0) return [{ name: "V(s)", value: v, isBest: true, isTaken: false }];
  const bar = (value: number | null, action: number): Bar => ({
    name: actions[action] ?? "",
    value,
    isBest: best.includes(action),
    isTaken: action === taken,
  });
  return q.map(bar).filter(({ value }) => value !== null);
}

function makeRow(): { element: HTMLElement; name: HTMLElement; fill: HTMLElement; value: HTMLElement } {
  const [name, fill, value] = [h("th", { scope: "row" }), h("i"), h("td")];
  return { element: h("tr", {}, name, h("td", { class: "track" }, fill), value), name, fill, value };
}

export class Bars {
  readonly #heading = h("h2");
  readonly #hint = h("p", { class: "muted" });
  readonly #rows = Array.from({ length: MAX_BARS }, makeRow);
  readonly element = h(
    "section",
    { class: "card bars", "aria-label": "Action values" },
    this.#heading,
    h("div", {}, h("table", {}, h("tbody", {}, ...this.#rows.map((row) => row.element)))),
    this.#hint,
  );

  /** Keeps room for so many actions, so that what lies below does not jump. */
  reserve(actions: number): void {
    this.element.style.setProperty("--rows", String(Math.min(actions, MAX_BARS)));
  }

  show(heading: string, all: Bar[], hint: string): void {
    const ranked = all.toSorted(
      (a, b) => Number(b.isTaken) - Number(a.isTaken) || (b.value ?? 0) - (a.value ?? 0),
    );
    const bars = all.length > MAX_BARS ? ranked.slice(0, MAX_BARS) : all;
    const values = bars.map(({ value }) => value ?? 0);
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const share = (value: number): number => (high > low ? (100 * (value - low)) / (high - low) : 0);
    const largest = Math.max(-low, high);
    const zeros = largest > 0 ? Math.min(Math.max(-Math.ceil(Math.log10(largest)), 0), 3) : 0;
    setText(this.#heading, heading.length > MAX_HEADING ? `${heading.slice(0, MAX_HEADING)}…` : heading);
    setText(this.#hint, all.length > MAX_BARS ? `${MAX_BARS} of ${all.length} actions. ${hint}` : hint);
    for (const [index, row] of this.#rows.entries()) {
      const bar = bars[index];
      row.element.hidden = !bar;
      if (!bar) continue;
      const value = bar.value ?? 0;
      row.element.classList.toggle("best", bar.isBest);
      row.element.classList.toggle("taken", bar.isTaken);
      row.element.classList.toggle("negative", value < 0);
      row.fill.style.marginLeft = `${share(Math.min(value, 0))}%`;
      row.fill.style.width = `${Math.abs(share(value) - share(0))}%`;
      setText(row.name, bar.name);
      setText(row.value, bar.value === null ? "" : aligned(value, largest, 4 + zeros));
    }
  }
}
