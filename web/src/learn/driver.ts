// Has the worker train at a chosen speed. It works in short slices, so any order is soon heard.

import type { Core } from "../core/client.ts";
import { sleep } from "../ui/sleep.ts";
import type { View } from "./types.ts";

const SLICE_MILLISECONDS = 25;
const FRAME_MILLISECONDS = 16;
/** Steps that there was no time for are made up for only this long. */
const MOST_SECONDS_BEHIND = 0.25;
/** Up to this speed, the end of an episode stays on show for a moment. */
const FASTEST_LINGERING = 30;
const LINGER_SECONDS = 0.4;

export class Driver {
  /** Steps a second; infinite at full speed. */
  rate = 1;
  /** Those whose values each view holds. With many, views must be rarer. */
  states = 0;
  /** Stands for the loop under way. */
  #running: symbol | undefined;
  #steps = 0;
  readonly #core: Core;
  readonly #onView: (view: View) => void;

  constructor(core: Core, onView: (view: View) => void) {
    this.#core = core;
    this.#onView = onView;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  pause(): void {
    this.#running = undefined;
  }

  async order(action: string, fields: object = {}): Promise<View> {
    return this.take(await this.#core.call<View>("learn", action, fields));
  }

  take(view: View): View {
    this.#steps = view.steps;
    if (view.is_over) this.pause();
    this.#onView(view);
    return view;
  }

  advance(count: number | null): Promise<View> {
    return this.order("advance", { count, milliseconds: SLICE_MILLISECONDS + Math.round(this.states / 100) });
  }

  /** Until it is paused, or the run is over. */
  async run(): Promise<void> {
    const token = Symbol();
    this.#running = token;
    const isCurrent = (): boolean => this.#running === token;
    try {
      while (isCurrent()) {
        // With two slices on order, the worker never waits for the page to finish drawing.
        await Promise.all([this.#race(isCurrent), this.#race(isCurrent)]);
        await this.#pace(isCurrent);
      }
    } finally {
      if (isCurrent()) this.pause();
    }
  }

  async #race(isCurrent: () => boolean): Promise<void> {
    while (isCurrent() && this.rate === Infinity) await this.advance(null);
  }

  async #pace(isCurrent: () => boolean): Promise<void> {
    const { rate } = this;
    let [due, last] = [1, performance.now()];
    while (isCurrent() && this.rate === rate && rate < Infinity) {
      if (due >= 1) {
        const before = this.#steps;
        const view = await this.advance(Math.floor(due));
        due -= Math.max(view.steps - before, 1);
        if (view.moment?.is_last && rate <= FASTEST_LINGERING) due -= rate * LINGER_SECONDS;
      }
      await sleep(FRAME_MILLISECONDS - (performance.now() - last));
      const now = performance.now();
      due = Math.min(due + (rate * (now - last)) / 1000, Math.max(1.5, rate * MOST_SECONDS_BEHIND));
      last = now;
    }
  }
}
