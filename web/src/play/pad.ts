// The moves that are not picked on the board: arrows by buttons, keys and swipes, and the rest by name.

import { button } from "../ui/controls.ts";
import { h } from "../ui/dom.ts";
import { type Direction, directionOf } from "../ui/keys.ts";
import { keepFromFlinging } from "../ui/stroke.ts";
import type { Position, Setup } from "./types.ts";

const NAMES = ["up", "right", "down", "left"];
const SWIPE_PIXELS = 24;

export class Pad {
  readonly element = h("div", { class: "pad" });
  /** The directions that are held down, the latest last. */
  #held: Direction[] = [];
  #arrows = new Map<Direction, HTMLButtonElement>();
  #named = new Map<number, HTMLButtonElement>();
  #buttonOf = new Map<number, HTMLButtonElement>();
  #isRealTime = false;
  readonly #board: HTMLElement;
  readonly #onArrow: (direction: Direction) => unknown;
  readonly #onAction: (action: number) => unknown;

  constructor(
    board: HTMLElement,
    onArrow: (direction: Direction) => unknown,
    onAction: (action: number) => unknown,
  ) {
    this.#board = board;
    this.#onArrow = onArrow;
    this.#onAction = onAction;
    addEventListener("keyup", (event) => {
      this.#held = this.#held.filter((direction) => direction !== directionOf(event));
    });
    for (const type of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(type, () => {
        this.#held = [];
      });
    }
    this.#listenForSwipes();
  }

  get held(): Direction | undefined {
    return this.#held.at(-1);
  }

  /** `isOnBoard` tells the moves that need no button. */
  lay(setup: Setup, isOnBoard: (name: string) => boolean): void {
    this.#isRealTime = setup.step_seconds !== null;
    this.#arrows = new Map();
    this.#named = new Map();
    this.#buttonOf = new Map();
    for (const direction of [0, 3, 2, 1] as const) {
      const action = setup.arrows[direction] ?? null;
      if (setup.has_lanes ? direction % 2 === 0 : action === null) continue;
      const arrow = this.#arrow(direction, setup.actions[action ?? -1] ?? NAMES[direction] ?? "");
      this.#arrows.set(direction, arrow);
      if (action !== null) this.#buttonOf.set(action, arrow);
    }
    for (const [action, name] of setup.actions.entries()) {
      if (this.#isRealTime || this.#buttonOf.has(action) || isOnBoard(name)) continue;
      const named = button(name, () => this.#onAction(action));
      this.#named.set(action, named);
      this.#buttonOf.set(action, named);
    }
    this.#board.classList.toggle("swiped", this.#arrows.size > 0);
    this.element.classList.toggle("real-time", this.#isRealTime);
    this.element.replaceChildren(
      this.#arrows.size > 0 ? h("div", { class: "arrows" }, ...this.#arrows.values()) : "",
      this.#named.size > 0 ? h("div", { class: "named" }, ...this.#named.values()) : "",
    );
  }

  show({ legal, is_persons_turn }: Position): void {
    const open = new Set(is_persons_turn ? legal : []);
    for (const [action, element] of this.#buttonOf) {
      // Not `disabled`, which would drop the keyboard's focus.
      element.ariaDisabled = String(this.#isRealTime ? !is_persons_turn : !open.has(action));
      element.classList.remove("hinted");
    }
  }

  hint(action: number): void {
    this.#buttonOf.get(action)?.classList.add("hinted");
    this.#named.get(action)?.scrollIntoView({ block: "nearest" });
  }

  /** Whether the key was of use. A digit takes the action of that name, or else of that place. */
  key(event: KeyboardEvent): boolean {
    const direction = directionOf(event);
    if (direction !== undefined && this.#arrows.has(direction)) {
      if (!(event.repeat && this.#isRealTime)) this.#press(direction);
      return true;
    }
    const named = [...this.#named.values()];
    const chosen = named.find((one) => one.textContent === event.key) ?? named[Number(event.key) - 1];
    chosen?.click();
    return chosen !== undefined;
  }

  #press(direction: Direction): void {
    this.#held = [...this.#held.filter((other) => other !== direction), direction];
    this.#onArrow(direction);
  }

  #arrow(direction: Direction, name: string): HTMLButtonElement {
    const element = button(name, () => {}, { icon: "arrow", iconOnly: true });
    element.dataset.direction = NAMES[direction];
    element.addEventListener("pointerdown", () => this.#press(direction));
    // A click without a pointer comes from the keyboard.
    element.addEventListener("click", (event) => event.detail === 0 && this.#onArrow(direction));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    return element;
  }

  /** A swipe presses once. In real time it holds, and may turn back. */
  #listenForSwipes(): void {
    let start: PointerEvent | undefined;
    keepFromFlinging(this.#board, () => this.#arrows.size > 0);
    this.#board.addEventListener("pointerdown", (event) => {
      start = event;
    });
    this.#board.addEventListener("pointermove", (event) => {
      if (!start || event.buttons === 0) return;
      const [right, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
      if (Math.hypot(right, down) < SWIPE_PIXELS) return;
      const across = right > 0 ? 1 : 3;
      const direction = Math.abs(right) > Math.abs(down) ? across : down > 0 ? 2 : 0;
      start = this.#isRealTime ? event : undefined;
      if (this.#arrows.has(direction) && direction !== this.held) this.#press(direction);
    });
  }
}
