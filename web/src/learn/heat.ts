// A grid's values and best actions, in units of its squares. Squares of one colour share a path, so
// that thousands stay quick.

import { inkOn } from "../board/paint.ts";
import type { Point } from "../board/types.ts";
import { setText, svg } from "../ui/dom.ts";
import { aligned } from "../ui/numbers.ts";
import { COLOURS, type Scale } from "./scale.ts";
import type { Grid, StateValues } from "./types.ts";

const STEPS: Record<string, Point> = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
const INKS = COLOURS.map(inkOn);
/** In pixels, the smallest squares that show a number, an arrow or an initial, and a word. */
const LEAST_NUMBERED = 30;
const LEAST_MARKED = 9;
const LEAST_WORDED = 28;

/** The unit vector for a name such as `up` or `down-left`. */
export function direction(action: string): Point | undefined {
  const words = action.split("-");
  if (!words.every((word) => Object.hasOwn(STEPS, word))) return undefined;
  const [x = 0, y = 0] = [0, 1].map((axis) =>
    words.reduce((sum, word) => sum + (STEPS[word]?.[axis] ?? 0), 0),
  );
  const length = Math.hypot(x, y) || 1;
  return [x / length, y / length];
}

function arrow([x, y]: Point, [dx, dy]: Point, reach: number, isAlone: boolean): string {
  const at = (along: number, aside = 0): string =>
    `${(x + (dx * along - dy * aside) * reach).toFixed(2)} ${(y + (dy * along + dx * aside) * reach).toFixed(2)}`;
  const [tail, tip, barb] = isAlone ? [-0.75, 0.8, 0.6] : [0, 1, 0.36];
  return `M${at(tail)}L${at(tip)}M${at(tip - barb, barb)}L${at(tip)}L${at(tip - barb, -barb)}`;
}

/** How high the columns stand on a line of states. */
export function columnHeight(grid: Grid): number {
  return grid.columns && !grid.rows ? Math.max(2, grid.width / 3) : 0;
}

export class Heat {
  readonly element = svg("g", { class: "heat" });
  /** By state. */
  readonly places = new Map<number, Point>();
  readonly #fills = COLOURS.map((fill) => svg("path", { fill }));
  readonly #arrows = new Map(
    [...new Set(INKS)].map((stroke) => [stroke, svg("path", { stroke, class: "headings" })]),
  );
  /** Type is set a hundred times too large, as on the board. */
  readonly #print = svg("g", { transform: "scale(0.01)" });
  readonly #texts = new Map<string, SVGTextElement>();
  readonly #actions: string[];
  readonly #directions: (Point | undefined)[];
  readonly #columnHeight: number;

  constructor(grid: Grid, actions: string[]) {
    for (const [index, square] of grid.squares.entries()) {
      if (typeof square === "number")
        this.places.set(square, [index % grid.width, Math.floor(index / grid.width)]);
    }
    this.#actions = actions;
    this.#directions = actions.map(direction);
    this.#columnHeight = columnHeight(grid);
    this.element.append(...this.#fills, ...this.#arrows.values(), this.#print);
  }

  /** `side` is that of a square, in pixels. */
  show(values: StateValues[], scale: Scale, side: number): void {
    const fills = COLOURS.map(() => "");
    const arrows = new Map<string, string>();
    const hasNumbers = side >= LEAST_NUMBERED;
    this.element.closest(".board")?.classList.toggle("numbered", hasNumbers);
    const hasActions = this.#actions.length > 1 && (values[0]?.q.length ?? 0) > 0;
    const [hub, reach] = hasNumbers ? [0.38, 0.19] : [0.5, 0.29];
    for (const [state, [x, y]] of this.places) {
      const { v, best } = values[state] ?? { v: null, best: [] };
      const level = scale.level(v ?? 0);
      const ink = INKS[level] ?? "";
      fills[level] += this.#block([x, y], v ?? 0, scale, side);
      const headings = side < LEAST_MARKED ? [] : best.flatMap((action) => this.#directions[action] ?? []);
      let marks = arrows.get(ink) ?? "";
      for (const action of headings.length > 0 ? best : []) {
        const heading = this.#directions[action];
        if (heading) marks += arrow([x + 0.5, y + hub], heading, reach, best.length === 1);
      }
      arrows.set(ink, marks);
      const name = headings.length === 0 && side >= LEAST_MARKED ? (this.#actions[best[0] ?? -1] ?? "") : "";
      const word =
        side >= LEAST_WORDED || /^-?\d/.test(name)
          ? name.slice(0, Math.max(7, side / 6))
          : name.charAt(0).toUpperCase();
      this.#write(
        `word ${state}`,
        word,
        [x + 0.5, y + hub],
        Math.min(hasNumbers ? 36 : 62, 140 / word.length),
        ink,
      );
      const isUntouched = v === 0 && best.length === 0 && hasActions;
      const number = hasNumbers && v !== null && !isUntouched ? aligned(v, scale.largest, 3) : "";
      this.#write(`number ${state}`, number, [x + 0.5, y + (hasActions ? 0.76 : 0.5)], 26, ink);
    }
    for (const [level, path] of this.#fills.entries()) path.setAttribute("d", fills[level] ?? "");
    for (const [ink, path] of this.#arrows) path.setAttribute("d", arrows.get(ink) ?? "");
  }

  /** The square, and on a line the column that stands on it. */
  #block([x, y]: Point, value: number, { low, high }: Scale, side: number): string {
    const gap = side < LEAST_MARKED ? 0 : 0.04;
    const width = 1 - 2 * gap;
    const square = `M${x + gap} ${y + gap}h${width}v${width}h-${width}z`;
    const floor = Math.min(low, 0);
    const height = high > floor ? (this.#columnHeight * (value - floor)) / (high - floor) : 0;
    return height > 0 ? `${square}M${x + gap} -0.1h${width}v-${height.toFixed(3)}h-${width}z` : square;
  }

  #write(key: string, text: string, [x, y]: Point, size: number, ink: string): void {
    let element = this.#texts.get(key);
    if (!element && text) {
      element = this.#print.appendChild(svg("text"));
      this.#texts.set(key, element);
    }
    if (!element) return;
    setText(element, text);
    const look = { x: String(x * 100), y: String(y * 100), "font-size": String(size), fill: ink };
    for (const [name, value] of Object.entries(look)) {
      if (element.getAttribute(name) !== value) element.setAttribute(name, value);
    }
  }
}
