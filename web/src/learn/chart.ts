// Lines on two axes.

import { h, setAttributes, svg } from "../ui/dom.ts";
import { compact } from "../ui/numbers.ts";

export type Points = [x: number, y: number][];

export interface Line {
  points: Points;
  /** Its CSS classes. */
  look: string;
}

export interface Plot {
  lines: Line[];
  levels: { y: number; look: string }[];
  xName: string;
  /** Whether the y axis may be logarithmic, if the values span enough. */
  mayBeLogarithmic: boolean;
}

/** The share of points at each end that may lie off the chart, so that a bad start does not flatten the rest. */
const OUTLIERS = 0.03;

function ticks(low: number, high: number, count: number): number[] {
  const rough = (high - low) / Math.max(count, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function logarithmicTicks(low: number, high: number): number[] {
  const powers = Array.from({ length: 12 }, (_, exponent) => 10 ** exponent);
  const factors = high / low > 300 ? [1] : high / low > 40 ? [1, 3] : [1, 2, 5];
  return powers
    .flatMap((power) => factors.map((factor) => factor * power))
    .filter((y) => y >= low && y <= high);
}

function extent({ lines, levels }: Plot): [number, number] {
  const ys = lines.flatMap(({ points }) => points.map(([, y]) => y)).sort((a, b) => a - b);
  const cut = Math.floor(ys.length * OUTLIERS);
  const ends = lines.flatMap(({ points }) => points.at(-1)?.[1] ?? []);
  const core = [...ys.slice(cut, ys.length - cut), ...ends, ...levels.map(({ y }) => y)];
  if (core.length === 0) return [0, 1];
  const [low, high] = [Math.min(...core), Math.max(...core)];
  const reach = (high - low) / 2;
  const [least, most] = [Math.min(ys[0] ?? low, low), Math.max(ys.at(-1) ?? high, high)];
  return [low - least > reach ? low : least, most - high > reach ? high : most];
}

export class Chart {
  readonly #picture = svg("svg", { role: "img", "aria-label": "The learning curve" });
  readonly element = h("div", { class: "chart" }, this.#picture);
  #plot: Plot | undefined;
  #size = { width: 0, height: 0, em: 16 };

  constructor() {
    new ResizeObserver(() => {
      const em = Number.parseFloat(getComputedStyle(this.element).fontSize);
      this.#size = { width: this.element.clientWidth, height: this.element.clientHeight, em };
      if (this.#plot) this.show(this.#plot);
    }).observe(this.element);
  }

  show(plot: Plot): void {
    this.#plot = plot;
    const { width, height, em } = this.#size;
    if (width === 0) return;
    const [left, right, top, bottom] = [3.3 * em, width - 1.8 * em, 0.5 * em, height - 2.7 * em];
    const lastX = Math.max(10, ...plot.lines.map(({ points }) => points.at(-1)?.[0] ?? 0));
    const [least, most] = extent(plot);
    const isLogarithmic = plot.mayBeLogarithmic && least > 0 && most / least > 8;
    const [warp, unwarp] = isLogarithmic ? [Math.log, Math.exp] : [Number, Number];
    const span = warp(most) - warp(least);
    const air = span > 1e-9 * Math.abs(most) ? 0.07 * span : Math.max(Math.abs(most), 1) / 2;
    const [low, high] = [warp(least) - air, warp(most) + air];
    const across = (x: number): number => left + ((right - left) * x) / lastX;
    const down = (y: number): number => bottom - ((bottom - top) * (warp(y) - low)) / (high - low);

    const parts: SVGElement[] = [];
    const yTicks = isLogarithmic
      ? logarithmicTicks(unwarp(low), unwarp(high))
      : ticks(low, high, Math.max(height / em / 3.2, 5));
    for (const tick of yTicks) {
      const y = down(tick);
      parts.push(svg("path", { class: "grid", d: `M${left} ${y}H${right}` }));
      parts.push(svg("text", { x: left - 0.5 * em, y, "text-anchor": "end" }, compact(tick)));
    }
    for (const tick of ticks(0, lastX, Math.min(width / em / 6, 10))) {
      parts.push(
        svg("text", { x: across(tick), y: bottom + 0.9 * em, "text-anchor": "middle" }, compact(tick)),
      );
    }
    parts.push(
      svg("text", { x: (left + right) / 2, y: height - 0.6 * em, "text-anchor": "middle" }, plot.xName),
    );
    parts.push(svg("path", { class: "axis", d: `M${left} ${bottom}H${right}` }));
    // An inner picture clips the lines to the axes.
    const inner = svg("svg", { y: top, height: bottom - top, viewBox: `0 ${top} ${width} ${bottom - top}` });
    setAttributes(inner, { width });
    for (const { y, look } of plot.levels)
      inner.append(svg("path", { class: look, d: `M${left} ${down(y)}H${right}` }));
    for (const { points, look } of plot.lines) {
      const places = points.map(([x, y]) => `${across(x).toFixed(1)},${down(y).toFixed(1)}`);
      inner.append(svg("polyline", { class: look, points: [...places, ...places.slice(-1)].join(" ") }));
    }
    this.#picture.replaceChildren(...parts, inner);
  }
}
