// The screen Learn: its parts, and what its buttons and keys do.

import "./learn.css";
import { catalogue } from "../core/catalogue.ts";
import { inputError } from "../core/client.ts";
import { current, go, remember } from "../shell/link.ts";
import { clearError, notify, prose, showError } from "../shell/notice.ts";
import { downloadRun, readFolder } from "../shell/open_run.ts";
import { keepRun, runs, runsReady } from "../shell/runs.ts";
import type { Screen } from "../shell/screen.ts";
import { button } from "../ui/controls.ts";
import { h } from "../ui/dom.ts";
import { isShortcut } from "../ui/keys.ts";
import { Chooser } from "./chooser.ts";
import { Dials } from "./dials.ts";
import { isTooLarge, refuse } from "./refusal.ts";
import { Session } from "./session.ts";
import { editSettings } from "./settings.ts";
import { FIRST_SETUP, fromParams, isChanged, type Setup, toParams, withChange } from "./setup.ts";
import { Transport } from "./transport.ts";
import type { Prepared, Preset, View } from "./types.ts";

/** The environments that the screen Draw edits. */
const DRAWN = ["ice", "grid"];
/** A worker that is silent for longer is offered a way out. */
const SLOW_MILLISECONDS = 4000;

export class LearnScreen implements Screen {
  readonly element: HTMLElement;
  readonly #session = new Session();
  readonly #chooser = new Chooser(
    (setup) => go("learn", toParams(setup)),
    (learner) => this.#chooseLearner(learner),
  );
  readonly #dials = new Dials((key, value) => this.#attempt(() => this.#session.turn(key, value)));
  readonly #transport = new Transport({
    toggle: () => this.#toggle(),
    back: () => this.#order("back"),
    step: () => this.#order("advance", { count: 1, milliseconds: SLOW_MILLISECONDS }),
    skip: () => this.#order("skip"),
    restart: () => {
      clearError();
      this.#begin(this.#session.editable);
    },
    toggleDemonstration: () => this.#session.toggleDemonstration(),
    setRate: (rate) => {
      this.#session.driver.rate = rate;
      this.#session.refresh();
    },
  });
  readonly #reset = button("Reset", () => this.#resetDials(), {
    kind: "quiet",
    title: "Put the sliders back",
  });
  readonly #download = button("Download run", () => this.#attempt(() => this.#downloadRun()), {
    icon: "download",
  });
  readonly #play = button("Play", () => this.#attempt(() => this.#handToPlay()), {
    icon: "game",
    title: "Play with this agent",
  });
  readonly #draw = button(
    "Edit map",
    () => go("draw", { config: this.#session.prepared?.environment.config ?? "" }),
    { icon: "draw" },
  );
  readonly #remark = h("p", { class: "muted" });
  readonly #stop = button("Stop and start again", () => this.#session.core.stop());
  readonly #busy = h("div", { class: "busy", role: "status", hidden: true }, "Still working…", this.#stop);
  #isKnowing: Promise<void> | undefined;
  #entered = Promise.resolve();

  constructor() {
    const session = this.#session;
    const { display, curves, core } = session;
    const settings = button("All settings", () => this.#editSettings(), { icon: "settings" });
    const card = (name: string, label: string, ...parts: HTMLElement[]): HTMLElement =>
      h("section", { class: `card ${name}`, "aria-label": label }, ...parts);
    const footer = h("footer", {}, h("div", {}, display.status, display.caption), display.stage.tools);
    const main = [
      card(
        "theatre",
        "Training",
        this.#transport.element,
        display.stage.element,
        footer,
        display.progress,
        this.#busy,
      ),
      display.explanation.element,
      display.bars.element,
      curves.element,
    ];
    const details = [...this.#chooser.details, h("div", { class: "row" }, settings, this.#draw)];
    const side = [
      card("choices", "Set-up", this.#chooser.element, h("div", { class: "stack" }, ...details)),
      card(
        "tuning",
        "Sliders",
        h("header", {}, h("h2", {}, "Change it as it runs"), this.#reset),
        this.#dials.element,
      ),
      card("carrying", "Carry it over", h("div", { class: "row" }, this.#download, this.#play), this.#remark),
    ];
    const columns = [
      h("div", { class: "main" }, this.#chooser.examples, ...main),
      h("div", { class: "side" }, ...side),
    ];
    this.element = h("div", { class: "workbench learn", inert: true }, ...columns);

    session.onPrepared = (prepared): void => this.#prepare(prepared);
    session.onChange = (view): void => this.#show(view);
    core.onRestart = (): void => {
      // The set-up that failed was never adopted, so this is the last one that worked.
      if (session.prepared) session.begin(session.setup).catch(showError);
      session.prepared = undefined;
    };
    setInterval(() => {
      this.#busy.hidden = !session.prepared || core.silence() < SLOW_MILLISECONDS;
    }, SLOW_MILLISECONDS / 8);
  }

  /** Links are followed in turn, so that a slow one does not finish over a later one. */
  enter(params: URLSearchParams): Promise<void> {
    const link = location.hash;
    this.#session.setVisible(true);
    this.#entered = this.#entered.then(() => this.#follow(params, link)).catch(showError);
    return this.#entered;
  }

  async #follow(params: URLSearchParams, link: string): Promise<void> {
    const session = this.#session;
    this.#isKnowing ??= Promise.all([
      catalogue(session.core),
      session.core.call<Preset[]>("learn", "presets"),
    ]).then(([known, presets]) => this.#chooser.know(known, presets));
    await this.#isKnowing;
    const before = session.prepared;
    await this.#attempt(async () => {
      const setup = fromParams(params);
      if (session.prepared && (params.size === 0 || `${toParams(setup)}` === `${toParams(session.setup)}`))
        return;
      await runsReady;
      const run = runs().find(({ path }) => path === setup.run);
      if (setup.run && !run) {
        throw inputError(
          `this browser has no run \`${setup.run}\``,
          "a link cannot hold a run: open its folder or its zip",
        );
      }
      if (!run) return this.#begin(setup);
      // Play needs only the policy, so it can do without a learner that this page lacks or has no room for.
      await session.begin(setup).catch(() => go("play", { config: run.config, agent: run.path }));
    });
    const isUnused = session.prepared === before && params.size > 0;
    if (!session.prepared) await session.begin(session.setup.run ? FIRST_SETUP : session.setup);
    remember("learn", toParams(session.setup));
    // A link that failed stays in the address bar, where it can be mended.
    if (isUnused && current().route === "learn") history.replaceState(null, "", link);
  }

  leave(): void {
    this.#session.setVisible(false);
  }

  key(event: KeyboardEvent): boolean {
    return !isShortcut(event) && this.#transport.press(event.key);
  }

  /** Shows what goes wrong with `work`, which is about `setup`. */
  async #attempt(work: () => Promise<unknown>, setup?: Setup): Promise<void> {
    const session = this.#session;
    try {
      await work();
    } catch (error) {
      if (isTooLarge(error)) refuse(error, setup ?? session.editable);
      else showError(error);
      if (session.prepared) this.#chooser.show(session.prepared, session.setup);
    }
  }

  #begin(given: Setup): Promise<void> {
    return this.#attempt(async () => {
      const setup = await this.#session.core.call<Setup>("learn", "complete", { setup: given });
      await this.#attempt(() => this.#session.begin(setup), setup);
    });
  }

  #chooseLearner(learner: string): Promise<void> {
    const { core, editable } = this.#session;
    return this.#attempt(async () =>
      go("learn", toParams(await core.call<Setup>("learn", "with_learner", { setup: editable, learner }))),
    );
  }

  #toggle(): void {
    if (this.#session.driver.isRunning) this.#session.pause();
    else this.#attempt(() => this.#session.run());
  }

  #order(action: string, fields: object = {}): Promise<void> {
    return this.#attempt(() => this.#session.order(action, fields));
  }

  #resetDials(): Promise<void> {
    const { view, editable } = this.#session;
    const setup = (view?.dials ?? []).reduce((setup, { key }) => withChange(setup, key), editable);
    return this.#attempt(() => this.#session.change(setup));
  }

  #editSettings(): void {
    const session = this.#session;
    session.pause();
    editSettings(session.prepared?.keys ?? [], session.editable, async (setup) => {
      try {
        await session.begin(setup);
      } catch (error) {
        if (!isTooLarge(error)) throw error;
        refuse(error, setup);
      }
    });
  }

  #runName(): string {
    const { setup, prepared } = this.#session;
    const name = setup.run?.split("/").at(-1) ?? setup.preset ?? prepared?.environment.kind ?? "run";
    return name.replaceAll("/", "-");
  }

  /** Pauses, so that the files agree with each other. */
  async #readRun(isWhole: boolean): ReturnType<typeof readFolder> {
    const session = this.#session;
    session.pause();
    return readFolder(session.core, await session.core.call<string>("learn", "save"), isWhole);
  }

  async #downloadRun(): Promise<void> {
    const name = this.#runName();
    await downloadRun(name, await this.#readRun(true));
    const resume = this.#session.view?.is_over ? "" : `, or finish it with \`icelab train --resume ${name}\``;
    notify(`Unzip it, and try \`icelab inspect ${name}\`${resume}.`);
  }

  async #handToPlay(): Promise<void> {
    const { prepared, setup, view } = this.#session;
    if (!prepared) return;
    const { config, kind } = prepared.environment;
    let agent = setup.run;
    if (!agent && prepared.mode !== "solver" && view?.steps) {
      agent = (await keepRun(this.#runName(), { config, kind, files: await this.#readRun(false) })).path;
    }
    go("play", agent ? { config, agent } : { config });
  }

  #prepare(prepared: Prepared): void {
    const { environment, learner, mode, view } = prepared;
    Object.assign(this.element.dataset, { mode, environment: environment.kind });
    this.element.inert = false;
    this.#chooser.show(prepared, this.#session.setup);
    this.#transport.prepare(prepared);
    this.#dials.prepare(view.dials, `${learner} ${environment.kind}`);
    this.#draw.hidden = !DRAWN.includes(environment.kind);
  }

  #show(view: View): void {
    const { driver, demonstration, isTurning, setup, prepared } = this.#session;
    this.#transport.show(view, driver.isRunning, demonstration.isPlaying);
    if (!isTurning) this.#dials.show(view.dials);
    this.element.classList.toggle("stepping", !driver.isRunning && Boolean(view.lines));
    this.#reset.hidden = !view.dials.some(({ key }) => isChanged(setup, key));
    this.#download.hidden = prepared?.mode === "solver" || setup.run !== undefined;
    this.#download.disabled = view.steps === 0;
    let remark = "A folder for the command line. `icelab verify` trains it again, and gets the same.";
    if (view.is_steered)
      remark = "Its settings changed as it ran, so no config repeats it. Its folder says so.";
    else if (this.#download.hidden) remark = "";
    if (this.#remark.dataset.text !== remark) this.#remark.replaceChildren(h("span", {}, ...prose(remark)));
    this.#remark.dataset.text = remark;
  }
}
