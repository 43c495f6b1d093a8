// Run, pause, step, and how fast.

import { type ButtonOptions, button, relabel, slider } from "../ui/controls.ts";
import { h, setAttributes } from "../ui/dom.ts";
import { compact } from "../ui/numbers.ts";
import type { Prepared, View } from "./types.ts";

/** Steps or sweeps a second. */
const SPEEDS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000];
/** Each lets the first progress show within seconds. */
const FIRST_SPEEDS = { table: 100, network: 10_000, large: Infinity, solver: 3 };

export interface Actions {
  toggle(): unknown;
  back(): unknown;
  step(): unknown;
  skip(): unknown;
  restart(): unknown;
  toggleDemonstration(): unknown;
  setRate(rate: number): void;
}

/** Changes a button only if it must, since that would swallow a click under way. */
function name(element: HTMLButtonElement, label: string, options: ButtonOptions): void {
  if (element.getAttribute("aria-label") !== label) relabel(element, label, options);
}

export class Transport {
  readonly element: HTMLElement;
  readonly #buttons: Record<Exclude<keyof Actions, "setRate"> | "full", HTMLButtonElement>;
  readonly #speed = slider("Speed", { min: 0, max: SPEEDS.length - 1, step: 1, value: 0 }, () =>
    this.#setSpeed(false),
  );
  readonly #setRate: (rate: number) => void;
  #mode: Prepared["mode"] | undefined;
  #isFull = false;

  constructor(actions: Actions) {
    this.#setRate = actions.setRate;
    this.#buttons = {
      toggle: button("Learn", actions.toggle, { icon: "play", kind: "primary" }),
      back: button("Step back", actions.back, { icon: "back", iconOnly: true, title: "Step back (←)" }),
      step: button("Step", actions.step, { icon: "step", iconOnly: true, title: "Step (→)" }),
      skip: button("", actions.skip),
      restart: button("Start again", actions.restart, {
        icon: "restart",
        iconOnly: true,
        title: "Start again (R)",
      }),
      toggleDemonstration: button("", actions.toggleDemonstration),
      full: button("Full speed", () => this.#setSpeed(!this.#isFull), { title: "Full speed (F)" }),
    };
    const { toggle, back, step, skip, restart, toggleDemonstration, full } = this.#buttons;
    const buttons = h("div", { class: "row" }, toggle, back, step, skip, toggleDemonstration, restart);
    this.element = h(
      "div",
      { class: "transport" },
      buttons,
      h("div", { class: "row speed" }, this.#speed.element, full),
    );
    for (const element of Object.values(this.#buttons)) element.disabled = true;
    skip.hidden = toggleDemonstration.hidden = true;
  }

  /** The speed stays as it was, unless this is another kind of learner. */
  prepare({ mode }: Prepared): void {
    if (mode === this.#mode) return;
    this.#mode = mode;
    const rate = FIRST_SPEEDS[mode];
    this.#speed.set(rate === Infinity ? SPEEDS.length - 1 : SPEEDS.indexOf(rate));
    this.#setSpeed(rate === Infinity);
  }

  /** Presses the button that a key stands for, if there is one. */
  press(key: string): boolean {
    const { toggle, back, step, skip, restart, full } = this.#buttons;
    const keys = { " ": toggle, arrowleft: back, arrowright: step, e: skip, r: restart, f: full };
    const pressed = new Map(Object.entries(keys)).get(key.toLowerCase());
    if (pressed && !pressed.hidden) pressed.click();
    return pressed !== undefined;
  }

  show(view: View, isRunning: boolean, isDemonstrating: boolean): void {
    const { toggle, back, step, skip, toggleDemonstration } = this.#buttons;
    const isSolver = this.#mode === "solver";
    const verb = isSolver ? "Solve" : "Learn";
    const label = isRunning ? "Pause" : view.is_over ? `${verb} again` : view.steps > 0 ? "Resume" : verb;
    for (const element of Object.values(this.#buttons))
      element.disabled = element === back && !view.moment?.step;
    name(toggle, label, {
      icon: isRunning ? "pause" : view.is_over ? "learn" : "play",
      kind: "primary",
      title: `${label} (Space)`,
    });
    const whereTo = isSolver ? "To the next policy, or the end" : "To the end of the episode";
    name(skip, whereTo, { icon: "episode", iconOnly: true, title: `${whereTo} (E)` });
    name(toggleDemonstration, isDemonstrating ? "Pause the replay" : "Play the learned policy", {
      icon: isDemonstrating ? "pause" : "play",
      iconOnly: true,
    });
    back.hidden = view.is_over || this.#mode !== "table";
    step.hidden = view.is_over || (this.#mode !== "table" && !isSolver);
    skip.hidden = view.is_over;
    toggleDemonstration.hidden = !view.is_over || isSolver;
  }

  #setSpeed(isFull: boolean): void {
    this.#isFull = isFull;
    const position = this.#speed.input.valueAsNumber;
    const rate = SPEEDS[position] ?? 1;
    const unit = `${this.#mode === "solver" ? "sweep" : "step"}${rate === 1 ? "" : "s"}`;
    this.#speed.set(position, isFull ? "no limit" : `${compact(rate)} ${unit}/s`);
    setAttributes(this.#buttons.full, { "aria-pressed": isFull });
    this.#setRate(isFull ? Infinity : rate);
  }
}
