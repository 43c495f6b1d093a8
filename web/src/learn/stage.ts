// The board and the layers of values, as many side by side as there is room for.

import type { Board } from "../board/types.ts";
import { BoardView, type Motion } from "../board/view.ts";
import { select } from "../ui/controls.ts";
import { h, setText } from "../ui/dom.ts";
import { short } from "../ui/numbers.ts";
import { Layer } from "./layer.ts";
import { COLOURS, Scale } from "./scale.ts";
import type { Prepared, StateValues } from "./types.ts";

const isWide = matchMedia("(min-width: 40rem)");

export class Stage {
  readonly element = h("div", { class: "boards" });
  /** The key to the colours, and the choice of a layer. */
  readonly tools: HTMLElement;
  readonly #chooser = select("Layer", [], () => this.#arrange());
  readonly #key = { name: h("span"), low: h("b"), bar: h("i"), high: h("b") };
  readonly #keyElement = h("div", { class: "colour-key" }, ...Object.values(this.#key));
  readonly #onPoint: (state: number | undefined) => void;
  #layers: Layer[] = [];
  /** Where the agent is drawn, unless the layers are boards. */
  #own: BoardView | undefined;
  /** The agent's. */
  #active = 0;
  #hasFullWidth = true;
  #isStochastic = false;
  #board: Board | undefined;
  #paintValues = (): void => {};

  constructor(onPoint: (state: number | undefined) => void) {
    this.#onPoint = onPoint;
    this.tools = h("div", { class: "row" }, this.#chooser.input, this.#keyElement);
    isWide.addEventListener("change", () => this.#arrange());
  }

  prepare({ grids, actions, mode, view, is_stochastic }: Prepared): void {
    const point = (state: number | undefined): void => {
      for (const layer of this.#layers) layer.showCursor(state);
      this.#onPoint(state);
    };
    this.#layers = grids.map((grid) => new Layer(grid, actions, grids.length > 1 ? grid.title : "", point));
    this.#own = mode === "solver" || this.#layers[0]?.isBoard ? undefined : new BoardView("The board");
    this.#active = 0;
    this.#board = undefined;
    this.#paintValues = (): void => {};
    const titles = grids.map((grid, index) => ({ value: String(index), label: grid.title }));
    this.#chooser.fill(mode === "solver" ? titles : [{ value: "", label: "Follow the agent" }, ...titles]);
    this.#keyElement.hidden = grids.length === 0;
    const ofActions = is_stochastic ? "max π(· | s)" : "max Q(s, ·)";
    setText(this.#key.name, mode === "solver" || view.values?.[0]?.q.length === 0 ? "V(s)" : ofActions);
    this.#isStochastic = is_stochastic ?? false;
    this.#hasFullWidth = mode === "table" || mode === "solver";
    this.element.replaceChildren(...this.#layers.map((layer) => layer.element));
    if (this.#own) this.element.prepend(h("figure", {}, this.#own.element));
    this.#arrange();
  }

  showValues(values: StateValues[], updated: number | undefined): void {
    const scale = new Scale(this.#isStochastic ? [{ v: 0 }, { v: 1 }] : values);
    setText(this.#key.low, short(scale.low));
    setText(this.#key.high, short(scale.high));
    const colours = [0, 1, 2, 3, 4, 5, 6, 7, 8].map(
      (eighths) => COLOURS[scale.level(scale.low + ((scale.high - scale.low) * eighths) / 8)],
    );
    this.#key.bar.style.background = `linear-gradient(to right, ${colours})`;
    this.#paintValues = (): void => {
      for (const layer of this.#layers) if (!layer.element.hidden) layer.showValues(values, scale, updated);
    };
    this.#paintValues();
  }

  /** `state` says which layer the agent is on. */
  showBoard(board: Board, state: number | null, motion: Motion = {}): void {
    const index = this.#layers.findIndex((layer) => layer.has(state ?? -1));
    if (index >= 0 && index !== this.#active) {
      if (!this.#own) this.#layers[this.#active]?.showGround();
      this.#active = index;
      // It glides from where it was on the other layer.
      if (!this.#own && this.#board) this.#layers[index]?.showBoard(this.#board);
      this.#arrange();
    }
    this.#board = board;
    if (this.#own) this.#own.show(board, motion);
    else this.#layers[this.#active]?.showBoard(board, motion);
  }

  #arrange(): void {
    const showsAll = this.#layers.length <= (isWide.matches && this.#hasFullWidth ? 2 : 1);
    const chosen = Number(this.#chooser.input.value || this.#active);
    this.#chooser.input.hidden = showsAll;
    for (const [index, layer] of this.#layers.entries()) layer.element.hidden = !showsAll && index !== chosen;
    this.#paintValues();
  }
}
