// A round on the screen: the board, its controls, and the agents' turns.

import { aroundAgent } from "../board/crop.ts";
import { BoardView } from "../board/view.ts";
import { prose } from "../shell/notice.ts";
import { load, save } from "../shell/storage.ts";
import { button, relabel, segmented } from "../ui/controls.ts";
import { type Child, h, setText } from "../ui/dom.ts";
import { icon } from "../ui/icons.ts";
import { type Direction, directionOf, isShortcut } from "../ui/keys.ts";
import { sleep } from "../ui/sleep.ts";
import { Pad } from "./pad.ts";
import type { Round } from "./round.ts";
import { Squares } from "./squares.ts";
import { lastMove, standing } from "./standing.ts";
import type { Begun, Position, Setup } from "./types.ts";

/** So that a person sees their own move before the reply. */
const REPLY_MILLISECONDS = 350;
/** Between the moves of an agent that plays for the person. */
const WATCHING_MILLISECONDS = 320;
const PACES = [
  { value: "0.25", label: "¼×" },
  { value: "0.5", label: "½×" },
  { value: "1", label: "1×", title: "Real time" },
  { value: "4", label: "4×" },
];

export interface Listener {
  /** The round has changed, and this is its save. */
  onSaved(saved: string): void;
  onEnd(): unknown;
  onAgain(): unknown;
}

/** Longer for a longer way, but less than in proportion. */
function glideTime(before: Position | undefined, { board, slides }: Position): number {
  const [from, to] = [before?.board.scene?.agent?.at, board.scene?.agent?.at];
  const ways = [...(slides ?? []), ...(from && to ? [{ from, to }] : [])];
  const lengths = ways.map(({ from, to }) => Math.hypot(to[0] - from[0], to[1] - from[1]));
  const isCrowd = ways.length > 1;
  return isCrowd ? 110 : Math.min(450, 120 * Math.sqrt(Math.max(1, ...lengths)));
}

export class Table {
  readonly element: HTMLElement;
  readonly #round: Round;
  readonly #listener: Listener;
  readonly #view = new BoardView("The board");
  readonly #squares = new Squares(this.#view, (action) => this.#move(action));
  readonly #pad = new Pad(
    this.#view.element,
    (direction) => this.#steer(direction),
    (action) => this.#move(action),
  );
  readonly #title = h("h2");
  readonly #standing = h("p", { class: "standing", role: "status" });
  readonly #remark = h("p", { class: "remark muted", "aria-live": "polite" });
  readonly #go = button("Start", () => this.#toggle("person"));
  readonly #hint = button("Hint", () => this.#askForHint(), { icon: "hint", title: "Hint (H)" });
  readonly #undo = button("Undo", () => this.#takeBack(), { icon: "undo", title: "Undo (U)" });
  readonly #watch = button("Watch", () => this.#toggle("agent"));
  readonly #again = button("New game", () => this.#listener.onAgain());
  readonly #paces = segmented("Speed", PACES, (pace) => {
    this.#pace = Number(pace);
    save("play.pace", pace);
  });
  #pace = Number(PACES.find(({ value }) => value === load("play.pace"))?.value ?? 1);
  #setup: Setup | undefined;
  #position: Position | undefined;
  /** Who makes the person's moves by the clock, if anyone does. */
  #driver: "person" | "agent" | undefined;
  #pressed: Direction[] = [];
  /** Rises whenever what was waiting to happen must not. */
  #epoch = 0;
  /** All that the controls were last set for. */
  #look = "";

  constructor(round: Round, listener: Listener) {
    this.#round = round;
    this.#listener = listener;
    this.#paces.set(String(this.#pace));
    this.#view.element.tabIndex = 0;
    const back = h("a", { class: "button quiet", href: "#play" }, icon("all"), "All games");
    const tools = [this.#go, this.#hint, this.#undo, this.#watch, this.#again, this.#paces.element];
    this.element = h(
      "section",
      { class: "card table" },
      h("header", {}, this.#title, this.#standing, back),
      this.#view.element,
      this.#remark,
      this.#squares.speaker,
      h("div", { class: "controls" }, this.#pad.element, h("div", { class: "row" }, ...tools)),
    );
    document.addEventListener("visibilitychange", () => document.hidden && this.#driver && this.#pause());
  }

  async sitDown({ setup, position }: Begun): Promise<void> {
    this.#setup = setup;
    this.#position = undefined;
    setText(this.#title, setup.kind);
    this.#squares.show(setup.actions, position);
    this.#pad.lay(setup, (name) => this.#squares.covers(name));
    // In real time it would be read out without end.
    this.#standing.ariaLive = setup.step_seconds ? "off" : "polite";
    this.#show(position, 0);
    await this.#goOn();
  }

  /** Ends the clock and any search. */
  halt(): void {
    this.#epoch++;
    this.#driver = undefined;
    this.#round.interrupt();
    this.#showControls();
  }

  /** Saves the round, and lets an agent whose turn it is move. */
  async #goOn(): Promise<void> {
    const epoch = this.#epoch;
    const position = this.#position;
    const saved = await this.#round.save();
    if (epoch !== this.#epoch) return;
    this.#listener.onSaved(saved);
    if (!position || position.is_over || position.is_persons_turn) return;
    await sleep(REPLY_MILLISECONDS);
    if (epoch !== this.#epoch) return;
    const reply = this.#round.search<Position | null>("agent_move");
    reply.catch(() => epoch === this.#epoch && this.#stand("The agent cannot move"));
    await this.#take(reply);
  }

  async leave(): Promise<void> {
    if (this.#driver) await this.#pause();
    else this.halt();
  }

  focus(): void {
    this.#view.element.focus({ preventScroll: true });
  }

  key(event: KeyboardEvent): boolean {
    if (isShortcut(event)) return event.key === "z" && !event.altKey && this.#press(this.#undo);
    const letters: Record<string, HTMLButtonElement> = { h: this.#hint, u: this.#undo, n: this.#again };
    const tool = letters[event.key.toLowerCase()];
    if (tool) return this.#press(tool);
    if (event.key === "Enter" && this.#position?.is_over) return this.#press(this.#again);
    if (event.key === " " && this.#driver === "agent") return this.#press(this.#watch);
    if (event.key === " " && this.#setup?.step_seconds) return this.#press(this.#go);
    // So that Enter goes to the board next, and not to a button that was clicked.
    if (directionOf(event) !== undefined) this.focus();
    return this.#pad.key(event) || this.#squares.key(event.key, directionOf(event));
  }

  #press(tool: HTMLButtonElement): boolean {
    tool.click();
    return true;
  }

  async #move(action: number): Promise<void> {
    if (!this.#position?.is_persons_turn) return;
    this.halt();
    await this.#take(this.#round.call("move", { action }));
  }

  async #steer(direction: Direction): Promise<void> {
    const action = this.#setup?.arrows[direction];
    if (this.#setup?.step_seconds) {
      this.#pressed.push(direction);
      if (this.#driver !== "person") await this.#toggle("person");
    } else if (typeof action === "number") await this.#move(action);
  }

  /** Shows a move, unless it was not made. */
  async #take(move: Promise<Position | null>): Promise<void> {
    const setup = this.#setup;
    const position = await move;
    if (!position || setup !== this.#setup) return;
    this.#show(position, glideTime(this.#position, position));
    await this.#goOn();
  }

  async #pause(): Promise<void> {
    this.halt();
    // A step that was under way may have been made, or lost with its search.
    this.#show(await this.#round.call("look"), 0);
    await this.#goOn();
  }

  async #toggle(driver: "person" | "agent"): Promise<void> {
    if (this.#driver === driver) return this.#pause();
    if (this.#position?.is_over !== false) return;
    this.halt();
    this.#driver = driver;
    this.#showControls();
    const epoch = this.#epoch;
    try {
      await this.#drive(epoch);
    } finally {
      this.#pressed = [];
      if (epoch === this.#epoch) this.halt();
    }
    if (this.#position?.is_over && epoch + 1 === this.#epoch) await this.#goOn();
  }

  async #drive(epoch: number): Promise<void> {
    const stepSeconds = this.#setup?.step_seconds;
    let due = performance.now();
    while (epoch === this.#epoch && !this.#position?.is_over) {
      const period = (stepSeconds ? 1000 * stepSeconds : WATCHING_MILLISECONDS) / this.#pace;
      const position = await this.#step();
      if (!position || epoch !== this.#epoch) return;
      const glide = stepSeconds ? period : Math.min(0.8 * period, glideTime(this.#position, position));
      this.#show(position, glide);
      // After a stall, steps must not come in a burst.
      due = Math.max(due + period, performance.now());
      if (!position.is_over) await sleep(due - performance.now());
    }
  }

  async #step(): Promise<Position | null> {
    if (this.#driver === "person") {
      return this.#round.call("tick", { pressed: this.#pressed.splice(0), held: this.#pad.held });
    }
    const position = await this.#round.search<Position | null>("agent_move");
    this.#listener.onSaved(await this.#round.save());
    return position;
  }

  async #askForHint(): Promise<void> {
    if (this.#driver) await this.#pause();
    const position = this.#position;
    if (!position?.is_persons_turn) return;
    this.halt();
    this.#say("Looking for a hint…");
    const action = await this.#round.search<number | null>("hint").finally(() => this.#say(""));
    if (action === null || position !== this.#position) return;
    this.#squares.hint(action);
    this.#pad.hint(action);
    this.#say(`Try \`${this.#setup?.actions[action]}\``);
    await this.#goOn();
  }

  async #takeBack(): Promise<void> {
    this.halt();
    const position = await this.#round.call<Position | null>("undo");
    if (position) this.#show(position, 0);
    await this.#goOn();
  }

  #show(position: Position, duration: number): void {
    const setup = this.#setup;
    if (!setup) return;
    if (position.is_over && this.#position?.is_over === false) this.#listener.onEnd();
    this.#position = position;
    const isSteady = this.#driver !== undefined && setup.step_seconds !== null;
    this.#view.show(aroundAgent(position.board), { duration, slides: position.slides ?? [], isSteady });
    this.#squares.show(setup.actions, position);
    this.#pad.show(position);
    this.#stand(...standing(setup, position));
    this.element.dataset.steps = String(position.steps);
    this.element.dataset.turn = position.is_over ? "over" : position.is_persons_turn ? "person" : "agent";
    const waits = setup.step_seconds && !this.#driver && !position.is_over;
    this.#say(waits ? "Steer, or press space, to start the clock." : lastMove(setup, position));
    this.#showControls();
  }

  #stand(...words: Child[]): void {
    this.#standing.replaceChildren(h("span", {}, ...words));
  }

  #say(remark: string): void {
    this.#remark.replaceChildren(h("span", {}, ...prose(remark)));
  }

  #showControls(): void {
    const { is_over = false, is_persons_turn = false, can_undo = false } = this.#position ?? {};
    const isRealTime = Boolean(this.#setup?.step_seconds);
    // A button that is made anew between a press and its release loses the click.
    const look = [this.#driver, is_over, is_persons_turn, can_undo, this.#setup?.config].join();
    if (look === this.#look) return;
    this.#look = look;
    const [isSteered, isWatched] = [this.#driver === "person", this.#driver === "agent"];
    relabel(this.#go, isSteered ? "Pause" : "Start", {
      icon: isSteered ? "pause" : "play",
      kind: is_over ? undefined : "primary",
    });
    relabel(this.#watch, isWatched ? "Stop" : "Watch", {
      icon: isWatched ? "pause" : "episode",
      title: "Let the agent that gives the hints play",
    });
    relabel(this.#again, "New game", { icon: "restart", kind: is_over ? "primary" : undefined });
    this.#go.hidden = !isRealTime;
    this.#watch.hidden = this.#setup?.players.length !== 1;
    this.element.classList.toggle("alone", !this.#watch.hidden);
    this.#paces.element.hidden = !isRealTime && !isWatched;
    this.#go.disabled = this.#watch.disabled = is_over;
    this.#hint.disabled = !is_persons_turn;
    this.#undo.disabled = !can_undo;
  }
}
