// The sliders for exploration, learning rate, discount factor and rewards.

import { type Slider, slider } from "../ui/controls.ts";
import { h } from "../ui/dom.ts";
import { short } from "../ui/numbers.ts";
import type { Dial } from "./types.ts";

const LABELS: Record<string, string> = {
  epsilon: "Exploration ε",
  temperature: "Softmax temperature",
  c: "UCB weight c",
  alpha: "Learning rate α",
  gamma: "Discount factor γ",
};

/** The values at which a slider stops, in order. */
function stops({ key, value, is_of_table }: Dial): number[] {
  const even = (from: number, to: number, step: number): number[] =>
    Array.from({ length: Math.round((to - from) / step) + 1 }, (_, index) =>
      Number((from + index * step).toFixed(4)),
    );
  const decades = (from: number, to: number): number[] => [
    ...even(from, to - 1, 1).flatMap((exponent) =>
      [1, 1.5, 2, 3, 4, 5, 7].map((factor) => Number(`${factor}e${exponent}`)),
    ),
    10 ** to,
  ];
  if (key.endsWith(".epsilon")) return even(0, 1, 0.01);
  if (key.endsWith(".gamma")) return [...even(0, 0.99, 0.01), 0.995, 0.999, 1];
  if (key.endsWith(".alpha")) return is_of_table ? decades(-3, value > 1 ? 1 : 0) : decades(-5, -1);
  if (key.startsWith("exploration.")) return [0, ...decades(-2, 1)];
  const sizes = decades(-2, Math.abs(value) > 10 ? 3 : 1);
  return [...sizes.map((size) => -size).reverse(), 0, ...sizes];
}

function nearest(values: number[], wanted: number): number {
  const distances = values.map((value) => Math.abs(value - wanted));
  return distances.indexOf(Math.min(...distances));
}

function labelOf(key: string): string {
  const name = key.slice(key.indexOf(".") + 1);
  return LABELS[name] ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export class Dials {
  readonly element = h("div", { class: "dials" });
  readonly #onTurn: (key: string, value: number) => void;
  #sliders = new Map<string, { control: Slider; values: number[] }>();
  #kind = "";

  constructor(onTurn: (key: string, value: number) => void) {
    this.#onTurn = onTurn;
  }

  /** Sliders that stay are not made anew, since one may be in a hand. `owner` names the learner and the world. */
  prepare(dials: Dial[], owner: string): void {
    const kind = `${owner} ${dials.map(({ key }) => key)}`;
    if (kind === this.#kind) return;
    this.#kind = kind;
    this.#sliders.clear();
    for (const dial of dials) {
      const values = stops(dial);
      const options = {
        min: 0,
        max: values.length - 1,
        step: 1,
        value: 0,
        format: (at: number) => short(values[at] ?? 0),
      };
      const control = slider(labelOf(dial.key), options, (at) => this.#onTurn(dial.key, values[at] ?? 0));
      this.#sliders.set(dial.key, { control, values });
    }
    this.element.replaceChildren(...[...this.#sliders.values()].map(({ control }) => control.element));
  }

  show(dials: Dial[]): void {
    for (const { key, value, is_scheduled } of dials) {
      const { control, values = [] } = this.#sliders.get(key) ?? {};
      if (!control || (is_scheduled && control.input.matches(":active"))) continue;
      const text = key.endsWith(".gamma") ? String(value) : short(value);
      control.set(nearest(values, value), is_scheduled ? `${text} on schedule` : text);
    }
  }
}
