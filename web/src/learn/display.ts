// Draws what the worker last sent, at most once a frame.

import type { Motion } from "../board/view.ts";
import { h, setText } from "../ui/dom.ts";
import { compact, count, counted, short } from "../ui/numbers.ts";
import { Bars, barsOf } from "./bars.ts";
import { Explanation } from "./explanation.ts";
import { lineOf } from "./layer.ts";
import { Stage } from "./stage.ts";
import type { Frame, Prepared, View } from "./types.ts";

const POINTING = "Point at a square, or tab to the board and use the arrow keys.";
const LOOKING_AHEAD = "These look one step ahead of the values.";
const NO_UPDATE = "Run or step. Each update is spelled out here, in symbols and in its own numbers.";
/** Drawing waits this many times as long as it took, so that a large board leaves time for input. */
const PATIENCE = 3;
const LONGEST_GLIDE = 260;
/** At higher speeds a step takes less than two frames. */
const FASTEST_GLIDING = 30;

function standing({ mode, title }: Prepared, view: View, isFullSpeed: boolean): string {
  if (mode === "solver") {
    const ending = view.has_settled ? "the values have settled" : "stopped at the limit";
    return [title, `sweep ${count(view.sweeps ?? 0)}`, view.is_over && ending].filter(Boolean).join(" · ");
  }
  if (view.steps === 0 && !view.moment) return "Nothing is learned yet";
  const counts = `${counted(view.episodes, "episode")} · ${counted(view.steps, "step")}`;
  const { steps, seconds = 0 } = view;
  const speed = isFullSpeed && seconds > 0.2 ? ` · ${compact(steps / seconds)} steps/s` : "";
  return `${view.is_over ? "Finished: " : ""}${counts}${speed}`;
}

export class Display {
  readonly stage = new Stage((state) => this.#point(state));
  readonly bars = new Bars();
  readonly explanation: Explanation;
  readonly status = h("p", { class: "status" }, "Loading the lab…");
  readonly caption = h("p", { class: "muted caption" });
  readonly progress = h("progress", { max: 1, value: 0, "aria-label": "Share of the budget" });
  #prepared: Prepared | undefined;
  #view: View | undefined;
  /** The demonstration's, while it has the board. */
  #frame: Frame | undefined;
  #pointed: number | undefined;
  #motion: Motion = {};
  #isFullSpeed = false;
  #isWaiting = false;
  #restUntil = 0;

  constructor(onNextUpdate: () => unknown) {
    this.explanation = new Explanation(onNextUpdate);
  }

  prepare(given: Prepared): void {
    const prepared = given.grids.length > 0 ? given : { ...given, grids: lineOf(given.states) };
    this.#prepared = prepared;
    this.#view = this.#frame = this.#pointed = undefined;
    this.stage.prepare(prepared);
    this.explanation.shrink();
    this.bars.reserve(prepared.actions.length);
    this.progress.hidden = prepared.mode === "solver";
    setText(this.caption, "");
  }

  /** `rate` is in steps a second. */
  showView(view: View, rate: number): void {
    const glide = rate > FASTEST_GLIDING ? 0 : Math.min(800 / rate, LONGEST_GLIDE);
    this.#isFullSpeed = rate === Infinity;
    const [before, now] = [this.#view?.moment, view.moment];
    const isNext = now && now.step === (before?.episode === now.episode ? before.step + 1 : 1);
    const isBack = now && before?.episode === now.episode && now.step === before.step - 1;
    this.#motion = { duration: isNext || isBack ? glide : 0, slides: isBack ? [] : undefined };
    this.#view = view;
    if (now) this.#frame = undefined;
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    const draw = (time: number): void => {
      if (time < this.#restUntil) {
        requestAnimationFrame(draw);
        return;
      }
      this.#isWaiting = false;
      const started = performance.now();
      this.#draw();
      this.#restUntil = started + PATIENCE * (performance.now() - started);
    };
    requestAnimationFrame(draw);
  }

  showFrame(frame: Frame, duration: number): void {
    this.#frame = frame;
    this.stage.showBoard(frame.board, frame.state, { duration });
    const policy = this.#view?.is_over ? "The learned policy" : "The policy so far";
    const isGame = this.#prepared?.environment.is_game;
    const score = isGame
      ? `move ${frame.step}`
      : `step ${count(frame.step)} · return ${short(frame.total_reward)}`;
    setText(this.caption, `${policy} plays${isGame ? " itself" : ""} · ${score}`);
    this.#drawBars();
  }

  #point(state: number | undefined): void {
    this.#pointed = state;
    this.#drawBars();
  }

  #draw(): void {
    const [prepared, view] = [this.#prepared, this.#view];
    if (!prepared || !view) return;
    const { moment } = view;
    setText(this.status, standing(prepared, view, this.#isFullSpeed));
    this.progress.value = view.is_over ? 1 : (view.share ?? 0);
    if (view.values?.length) this.stage.showValues(view.values, view.updated ?? undefined);
    if (moment) {
      this.stage.showBoard(moment.board, moment.state, this.#motion);
      const { episode, step, total_reward } = moment;
      setText(
        this.caption,
        `Episode ${count(episode)} · step ${count(step)} · return ${short(total_reward)}`,
      );
    } else if (view.start && !this.#frame) {
      this.stage.showBoard(view.start, view.start_state ?? null);
    }
    const isRecorded = prepared.mode === "table" && (moment !== undefined || view.steps === 0);
    this.explanation.element.hidden = !isRecorded && prepared.mode !== "solver";
    this.explanation.show(
      prepared.mode === "solver" ? "Last sweep" : "Last update",
      view.lines ?? [NO_UPDATE],
      (moment?.updates ?? 0) > 1,
    );
    this.#drawBars();
  }

  /** Of the state that is pointed at, or else of the one that the agent has just acted in. */
  #drawBars(): void {
    const [prepared, view, frame] = [this.#prepared, this.#view, this.#frame];
    if (!prepared || !view) return;
    const hints = [prepared.mode === "solver" && LOOKING_AHEAD, prepared.grids.length > 0 && POINTING];
    const hint = hints.filter(Boolean).join(" ");
    const focus = this.#pointed === undefined ? view.moment?.focus : undefined;
    const state = this.#pointed ?? frame?.state ?? view.updated ?? view.start_state ?? 0;
    const values =
      focus?.values ??
      (frame && this.#pointed === undefined && frame.state === null ? undefined : view.values?.[state]);
    if (values) {
      const kind = prepared.is_stochastic ? "Probabilities" : "Q-values";
      const heading = `${values.q.length > 0 ? kind : "Value"} in ${focus?.name ?? prepared.states[state]}`;
      this.bars.show(
        heading,
        barsOf(values, prepared.actions, focus ? (view.moment?.action ?? null) : null),
        hint,
      );
    } else if (!frame?.is_last) {
      const actions = frame?.actions ?? [];
      const bars = actions.map(({ name, value, is_chosen }) => ({
        name,
        value,
        isBest: is_chosen,
        isTaken: is_chosen,
      }));
      this.bars.show(prepared.is_stochastic ? "Action probabilities" : "Action values", bars, hint);
    }
  }
}
