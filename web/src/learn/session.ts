// The run that Learn shows: its set-up, its worker, and what the person does to it.

import { Core, CoreError } from "../core/client.ts";
import { remember } from "../shell/link.ts";
import { notify } from "../shell/notice.ts";
import { lend } from "../shell/runs.ts";
import { sleep } from "../ui/sleep.ts";
import { Measurer } from "./baselines.ts";
import { Curves } from "./curves.ts";
import { Demonstration } from "./demonstration.ts";
import { Display } from "./display.ts";
import { Driver } from "./driver.ts";
import { FIRST_SETUP, type Setup, toParams, withChange } from "./setup.ts";
import type { Log, Prepared, View } from "./types.ts";

const LOG_MILLISECONDS = 150;
/** Some browsers limit how often a link may be rewritten. */
const TURN_MILLISECONDS = 120;
const SYMBOLS: Record<string, string> = { epsilon: "ε", alpha: "α", gamma: "γ" };

function label(learner: string, setup: Setup, isSteered: boolean): string {
  const changes = setup.set.filter(
    (change) => !/^(learner.kind=|solve.(method|policy)=|train\.|eval\.)/.test(change),
  );
  const brief = (change: string): string =>
    change.replace(/^(?:\w+\.)?([\w.]+)=/, (_, key: string) => `${SYMBOLS[key] ?? key} `).slice(0, 28);
  return [learner, ...changes.slice(-3).map(brief)].join(", ") + (isSteered ? " (changed midway)" : "");
}

export class Session {
  readonly core = new Core();
  readonly display = new Display(() => this.order("next_update"));
  readonly curves = new Curves();
  readonly driver = new Driver(this.core, (view) => this.#take(view));
  readonly demonstration = new Demonstration(this.core, (frame, time) => this.display.showFrame(frame, time));
  readonly #baselines = new Measurer((found) => this.curves.setBaselines(found));
  setup: Setup = FIRST_SETUP;
  prepared: Prepared | undefined;
  view: View | undefined;
  /** Whether the sliders are ahead of the worker. */
  isTurning = false;
  /** Called when a run is ready to begin, and when anything about it has changed. */
  onPrepared: (prepared: Prepared) => void = () => {};
  onChange: (view: View) => void = () => {};
  #turns = new Map<string, number>();
  #isFetchingLogs = false;
  #isVisible = true;

  /** If it fails, the run that was there stays. */
  async begin(setup: Setup): Promise<void> {
    this.pause();
    if (setup.run) await lend(this.core, setup.run);
    const prepared = await this.core.call<Prepared>("learn", "begin", { setup });
    const isNew = prepared.environment.config !== this.prepared?.environment.config;
    this.prepared = prepared;
    this.driver.states = prepared.states.length;
    this.demonstration.reset();
    this.display.prepare(prepared);
    this.curves.begin(prepared, "");
    this.#adopt(setup, prepared.mode === "solver" ? undefined : prepared.environment.config);
    this.onPrepared(prepared);
    this.driver.take(prepared.view);
    if (isNew && prepared.notes.length > 0) notify(prepared.notes.join("\n"));
    if (prepared.mode !== "table" && prepared.mode !== "solver") await this.demonstration.showOne();
  }

  /** The set-up to change or to train again by. That of an opened run is its config. */
  get editable(): Setup {
    return this.setup.run ? { config: this.prepared?.config, set: [] } : this.setup;
  }

  async run(): Promise<void> {
    if (this.view?.is_over) await this.begin(this.editable);
    const running = this.driver.run();
    this.refresh();
    await running.finally(() => this.refresh());
  }

  pause(): void {
    this.driver.pause();
    this.refresh();
  }

  /** Pauses, and does one thing. */
  async order(action: string, fields: object = {}): Promise<void> {
    this.pause();
    if (this.view && !this.view.is_over) await this.driver.order(action, fields);
  }

  setVisible(isVisible: boolean): void {
    this.#isVisible = isVisible;
    if (!isVisible) this.driver.pause();
    if (!isVisible) this.demonstration.pause();
    this.refresh();
  }

  /** A run under way goes on with the new value. Any other begins anew. */
  async turn(key: string, value: number): Promise<void> {
    this.#turns.set(key, value);
    if (this.isTurning) return;
    this.isTurning = true;
    try {
      while (this.#turns.size > 0) {
        let setup = this.editable;
        for (const [key, value] of this.#turns) setup = withChange(setup, key, String(value));
        this.#turns.clear();
        await this.change(setup);
        await sleep(TURN_MILLISECONDS);
      }
    } finally {
      this.isTurning = false;
      this.refresh();
    }
  }

  /** To a set-up that differs only in what the sliders set. */
  async change(setup: Setup): Promise<void> {
    const { view, prepared } = this;
    if (prepared && prepared.mode !== "solver" && view && view.steps > 0 && !view.is_over) {
      const steered = await this.driver.order("steer", { setup });
      Object.assign(prepared, steered.changed);
      this.#adopt(setup, prepared.environment.config);
      return;
    }
    const goesOn = this.driver.isRunning;
    await this.begin(setup);
    if (goesOn) this.run();
  }

  /** Starts or stops the demonstration as the state of things asks, and tells of it. */
  refresh(): void {
    const { prepared, view, driver } = this;
    if (!prepared || !view) return;
    if (!view.is_over) {
      const isUnseen = prepared.mode === "table" ? driver.rate === Infinity : prepared.mode !== "solver";
      if (driver.isRunning && isUnseen && this.#isVisible) this.demonstration.play(prepared);
      else this.demonstration.pause();
    }
    this.onChange(view);
  }

  toggleDemonstration(): void {
    if (this.demonstration.isPlaying) this.demonstration.pause();
    else if (this.prepared) this.demonstration.play(this.prepared);
    this.refresh();
  }

  #adopt(setup: Setup, envConfig: string | undefined): void {
    this.setup = setup;
    remember("learn", toParams(setup));
    this.#baselines.measure(envConfig);
  }

  #take(view: View): void {
    const { prepared, driver } = this;
    if (!prepared) return;
    const hasEnded = view.is_over && (view === prepared.view || !this.view?.is_over);
    this.view = view;
    this.display.showView(view, driver.isRunning ? driver.rate : 1);
    if (view.notes.length > 0) notify(view.notes.join("\n"));
    this.curves.relabel(this.setup.run ?? label(prepared.learner, this.setup, view.is_steered ?? false));
    this.curves.episodesShown = view.moment ? view.episodes : Infinity;
    if (view.points) {
      const column = (index: 0 | 1): number[] => view.points?.map((point) => point[index]) ?? [];
      this.curves.add([{ episodes: column(0), start_value: column(1) }]);
    } else {
      this.#fetchLogs();
      if (hasEnded && this.#isVisible) this.demonstration.play(prepared);
    }
    this.refresh();
  }

  /** Now and then, until it has those of the latest view. */
  async #fetchLogs(): Promise<void> {
    if (this.#isFetchingLogs) return;
    this.#isFetchingLogs = true;
    try {
      for (let seen: View | undefined; seen !== this.view && !this.view?.points; ) {
        const { prepared } = this;
        seen = this.view;
        const rows = await this.core.call<Log[]>("learn", "logs", { known: this.curves.knownRows });
        if (prepared === this.prepared) this.curves.add(rows);
        await sleep(LOG_MILLISECONDS);
      }
    } catch (error) {
      // A worker that has lost its run says so elsewhere.
      if (!(error instanceof CoreError) || this.setup.run) throw error;
    } finally {
      this.#isFetchingLogs = false;
    }
  }
}
