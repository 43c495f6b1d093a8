// The learning curve, beside those of earlier runs and the levels of the heuristic and the optimum.

import { sentence } from "../shell/notice.ts";
import { button, select } from "../ui/controls.ts";
import { h, svg } from "../ui/dom.ts";
import { short } from "../ui/numbers.ts";
import { Chart, type Line, type Plot, type Points } from "./chart.ts";
import type { Baselines, Log, Prepared } from "./types.ts";

interface Curve {
  label: string;
  /** Only curves of one world can be compared. */
  world: string;
  /** Of training, and of the evaluations. A solver's `episodes` are its sweeps. */
  logs: [Log, Log];
  colour: number;
}

const COLOURS = [1, 2, 3, 4, 5, 6];
const BINS = 100;
/** A point of a training curve is the mean of so many bins, up to its own. */
const SMOOTHING = 4;
const NO_MEASURES = ["episodes", "steps", "seconds"];
const NAMES: Record<string, string> = {
  mean_return: "Return",
  mean_steps: "Steps per episode",
  start_value: "Value of the start",
  rms_error: "RMS error",
};

function measureName(column: string): string {
  return NAMES[column] ?? column.replace(/^vs_/, "Score against ").replaceAll("_", " ");
}

function rowCount(log: Log): number {
  return log.episodes?.length ?? 0;
}

/** Up to `end`, a point every `spacing` episodes, with the column's mean over the `window` before it. */
function means(log: Log, column: string, spacing: number, window: number, end: number): Points {
  const rows: { episodes: number; size: number; value: number }[] = [];
  for (const [row, episodes] of (log.episodes ?? []).entries()) {
    const value = log[column]?.[row];
    if (episodes === null || episodes > end || typeof value !== "number") continue;
    rows.push({ episodes, size: Math.max(episodes - (log.episodes?.[row - 1] ?? 0), 1), value });
  }
  const points: Points = [];
  let first = 0;
  for (const [index, { episodes }] of rows.entries()) {
    const last = points.at(-1)?.[0] ?? -Infinity;
    if (episodes - last < spacing && index < rows.length - 1) continue;
    while (first < index && (rows[first]?.episodes ?? 0) <= episodes - window) first++;
    const recent = rows.slice(first, index + 1);
    const total = recent.reduce((sum, { size, value }) => sum + size * value, 0);
    points.push([episodes, total / recent.reduce((sum, { size }) => sum + size, 0)]);
  }
  return points;
}

function legendItem(look: string, label: string, value: number | undefined): HTMLElement {
  const sample = svg(
    "svg",
    { viewBox: "0 0 26 10", "aria-hidden": true },
    svg("path", { class: look, d: "M2 5H24" }),
  );
  return h("li", {}, sample, h("span", {}, label), value !== undefined && h("b", {}, short(value)));
}

export class Curves {
  readonly element: HTMLElement;
  readonly #chart = new Chart();
  readonly #legend = h("ul", { class: "legend" });
  readonly #measure = select("Measure", [], () => this.draw());
  readonly #clear = button("Clear earlier", () => this.#forget(), { kind: "quiet" });
  #earlier: Curve[] = [];
  #current: Curve = { label: "", world: "", logs: [{}, {}], colour: 1 };
  #baselines: Baselines = { baselines: [], notes: [] };
  #isSolver = false;
  #isGame = false;
  #measures = "";
  #usualMeasure = "";
  /** The run may be ahead of the episode on show. */
  episodesShown = Infinity;

  constructor() {
    const header = h(
      "header",
      {},
      h("h2", {}, "Curve"),
      h("div", { class: "row" }, this.#clear, this.#measure.input),
    );
    const parts = [header, this.#chart.element, this.#legend];
    this.element = h("section", { class: "card curves", "aria-label": "Curve" }, ...parts);
  }

  get knownRows(): number[] {
    return this.#current.logs.map(rowCount);
  }

  /** The curve so far becomes an earlier one. */
  begin({ environment, mode, measure }: Prepared, label: string): void {
    const world = `${mode === "solver"} ${environment.world}`;
    if (rowCount(this.#current.logs[0]) > 1) this.#earlier.push(this.#current);
    if (world !== this.#current.world) this.#usualMeasure = "";
    const kept = this.#earlier.filter((curve) => curve.world === world);
    const dropped = kept.splice(0, kept.length - (COLOURS.length - 1));
    this.#earlier = this.#earlier.filter((curve) => !dropped.includes(curve));
    const colour = COLOURS.find((colour) => kept.every((curve) => curve.colour !== colour)) ?? 1;
    this.#current = { label, world, logs: [{}, {}], colour };
    this.#isSolver = mode === "solver";
    this.#isGame = environment.is_game;
    if (measure !== this.#usualMeasure) this.#measure.fill([{ value: measure, label: measureName(measure) }]);
    this.#usualMeasure = measure;
    this.#measures = "";
    this.draw();
  }

  relabel(label: string): void {
    this.#current.label = label;
  }

  setBaselines(baselines: Baselines): void {
    this.#baselines = baselines;
    this.draw();
  }

  add(rows: Log[]): void {
    for (const [index, log] of this.#current.logs.entries()) {
      for (const [column, values] of Object.entries(rows[index] ?? {}))
        log[column] = [...(log[column] ?? []), ...values];
    }
    const [training, evaluation] = this.#current.logs;
    const scores = Object.keys(evaluation).filter((column) => column.startsWith("vs_"));
    const measures = [...scores, ...Object.keys(training)].filter((column) => !NO_MEASURES.includes(column));
    if (measures.length > 0 && measures.join() !== this.#measures) {
      this.#measures = measures.join();
      const chosen = [this.#measure.input.value, this.#usualMeasure].find((column) =>
        measures.includes(column),
      );
      this.#measure.fill(
        measures.map((value) => ({ value, label: measureName(value) })),
        chosen,
      );
    }
    this.draw();
  }

  draw(): void {
    const column = this.#measure.input.value;
    const earlier = this.#earlier.filter((curve) => curve.world === this.#current.world);
    const ends = earlier.map(({ logs }) => logs[0].episodes?.at(-1) ?? 0);
    const width =
      Math.max(...ends, Math.min(this.#current.logs[0].episodes?.at(-1) ?? 0, this.episodesShown)) / BINS;
    const lines: Line[] = [];
    const items: HTMLElement[] = [];
    const add = (label: string, look: string, points: Points): void => {
      lines.push({ points, look });
      items.push(legendItem(look, label, points.at(-1)?.[1]));
    };
    for (const curve of [...earlier, this.#current]) {
      const isCurrent = curve === this.#current;
      const end = isCurrent ? this.episodesShown : Infinity;
      const look = `line series-${curve.colour}`;
      const [training, evaluation] = curve.logs;
      const log = column.startsWith("vs_") ? evaluation : training;
      const window = log === training && !this.#isSolver ? SMOOTHING * width : 0;
      add(
        curve.label,
        `${look} ${isCurrent ? "current" : "earlier"}`,
        means(log, column, width, window, end),
      );
      const evaluated =
        isCurrent && log === training && !this.#isGame ? means(evaluation, column, 0, 0, end) : [];
      if (evaluated.length > 0) add("without exploring", `${look} evaluated`, evaluated);
    }
    const levels: Plot["levels"] = [];
    for (const baseline of this.#baselines.baselines) {
      const y = column === "mean_return" || column === "mean_steps" ? baseline[column] : null;
      if (y === null) continue;
      levels.push({ y, look: `level ${baseline.agent}` });
      items.push(
        legendItem(
          `level ${baseline.agent}`,
          baseline.agent === "optimal" ? "exact optimum" : baseline.agent,
          y,
        ),
      );
    }
    for (const note of this.#baselines.notes)
      items.push(h("li", { class: "muted" }, h("span", {}, ...sentence(note))));
    this.#clear.hidden = earlier.length === 0;
    this.#legend.replaceChildren(...items);
    const xName = this.#isSolver ? "sweeps" : "episodes";
    this.#chart.show({ lines, levels, xName, mayBeLogarithmic: column === "mean_steps" });
  }

  #forget(): void {
    this.#earlier = this.#earlier.filter((curve) => curve.world !== this.#current.world);
    this.draw();
  }
}
