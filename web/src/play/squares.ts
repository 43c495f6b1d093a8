// Picking a move on the board, by pointer or by keys. A move's name is its squares, joined by `-`.

import type { Slide } from "../board/types.ts";
import type { BoardView, Box } from "../board/view.ts";
import { h, setText, svg } from "../ui/dom.ts";
import { type Direction, STEPS } from "../ui/keys.ts";
import type { Position } from "./types.ts";

function centre({ x, y, width, height }: Box): [number, number] {
  return [x + width / 2, y + height / 2];
}

export class Squares {
  /** Tells a screen reader where the cursor is. */
  readonly speaker = h("p", { class: "unseen", "aria-live": "polite" });
  readonly #view: BoardView;
  readonly #onMove: (action: number) => unknown;
  #actions: string[] = [];
  #names: string[] = [];
  #choices: { action: number; squares: string[] }[] = [];
  #last: Box[] = [];
  #hint: string[] = [];
  /** The first square of a move that has two. */
  #picked: string | undefined;
  #cursor: string | undefined;
  #hovered: string | undefined;
  #typed = "";

  constructor(view: BoardView, onMove: (action: number) => unknown) {
    this.#view = view;
    this.#onMove = onMove;
    view.element.addEventListener("click", (event) => {
      this.#cursor = undefined;
      this.#pick(view.pick(event)?.name);
    });
    const hover = (name?: string): void => {
      if (name === this.#hovered) return;
      this.#hovered = name;
      this.#mark();
    };
    view.element.addEventListener("pointermove", (event) => {
      hover(event.pointerType === "mouse" ? view.pick(event)?.name : undefined);
    });
    view.element.addEventListener("pointerleave", () => hover());
  }

  /** Whether this move can be picked on the board. */
  covers(name: string): boolean {
    return name.split("-").every((square) => this.#names.includes(square));
  }

  show(actions: string[], { board, legal, is_over, is_persons_turn, moves, slides }: Position): void {
    this.#actions = actions;
    this.#names = (board.scene?.spots ?? board.squares).map((spot) => spot.name);
    const playable = legal.filter((action) => is_persons_turn && this.covers(actions[action] ?? ""));
    this.#choices = playable.map((action) => ({ action, squares: this.#squaresOf(action) }));
    this.#last = this.#squaresOf(moves.at(-1)?.[0]).flatMap((name) => this.#landing(name, slides));
    this.#hint = [];
    this.#picked = undefined;
    this.#typed = "";
    if (is_over || !this.#names.includes(this.#cursor ?? "")) this.#cursor = undefined;
    this.#mark();
  }

  hint(action: number): void {
    this.#hint = this.#squaresOf(action);
    this.#mark();
  }

  /** Whether the key was of use. */
  key(key: string, direction: Direction | undefined): boolean {
    if (this.#names.length === 0) return false;
    if (direction !== undefined) this.#shift(direction);
    else if (key === "Escape") this.#picked = undefined;
    else if (/^\d$/.test(key)) this.#type(key);
    else if (key !== "Enter" && key !== " ") return false;
    else if (this.#cursor) this.#pick(this.#cursor);
    else this.#settle();
    setText(this.speaker, this.#cursor ?? "");
    this.#mark();
    return true;
  }

  #squaresOf(action: number | undefined): string[] {
    return this.#actions[action ?? -1]?.split("-") ?? [];
  }

  /** In a whole column, the last move is marked at the stone that fell. */
  #landing(name: string, slides: Slide[] | null): Box[] {
    const box = this.#view.box(name);
    if (!box || box.height < 2 * box.width) return box ? [box] : [];
    return (slides ?? []).map(({ to: [x, y] }) => ({ x, y, width: 1, height: 1 }));
  }

  /** The squares that can be picked now. */
  #open(): string[] {
    const next = this.#choices.map(({ squares: [first, second] }) => {
      if (this.#picked === undefined) return first;
      return first === this.#picked ? second : undefined;
    });
    return [...new Set(next)].filter((name) => name !== undefined);
  }

  #pick(name: string | undefined): void {
    const wanted = [this.#picked, name].filter(Boolean).join("-");
    const choice = name && this.#choices.find(({ squares }) => squares.join("-") === wanted);
    const begins = name !== this.#picked && this.#choices.some(({ squares }) => squares[0] === name);
    this.#picked = !choice && begins ? name : undefined;
    this.#typed = "";
    if (choice) this.#onMove(choice.action);
    else if (this.#cursor && this.#picked) this.#settle();
    this.#mark();
  }

  #type(digit: string): void {
    this.#typed += digit;
    const begun = this.#open().filter((name) => name.startsWith(this.#typed));
    if (begun.length === 0) this.#typed = "";
    else if (begun.length === 1 && begun[0] === this.#typed) this.#pick(this.#typed);
    else if (begun.includes(this.#typed)) this.#cursor = this.#typed;
  }

  /** Moves the cursor to the square of least cost, given how far right and down it is. */
  #moveCursor(names: string[], cost: (right: number, down: number) => number): void {
    const from = this.#view.box(this.#cursor ?? this.#names[this.#names.length >> 1] ?? "");
    let least = Number.POSITIVE_INFINITY;
    for (const name of names) {
      const box = this.#view.box(name);
      if (!from || !box) continue;
      const own = cost(centre(box)[0] - centre(from)[0], centre(box)[1] - centre(from)[1]);
      if (own < least) [least, this.#cursor] = [own, name];
    }
  }

  #settle(): void {
    this.#moveCursor(this.#open(), Math.hypot);
  }

  #shift(direction: Direction): void {
    const [x, y] = STEPS[direction];
    if (!this.#cursor) this.#settle();
    else {
      this.#moveCursor(this.#names, (right, down) => {
        const ahead = right * x + down * y;
        return ahead > 0.01 ? ahead + 2 * Math.abs(right * y - down * x) : Number.POSITIVE_INFINITY;
      });
    }
  }

  #mark(): void {
    const boxes = (names: (string | undefined)[]): Box[] =>
      names.flatMap((name) => this.#view.box(name ?? "") ?? []);
    const frame = (kind: string, { x, y, width, height }: Box): SVGElement => {
      const inset = 0.04;
      const size = { width: width - 2 * inset, height: height - 2 * inset };
      return svg("rect", { class: `mark ${kind}`, x: x + inset, y: y + inset, rx: 0.14, ...size });
    };
    const dot = (box: Box): SVGElement => {
      const [cx, cy] = centre(box);
      return svg("circle", { class: "mark open", cx, cy, r: 0.15 });
    };
    const canPick = (name?: string): boolean =>
      this.#choices.some(({ squares }) => squares[0] === name) || this.#open().includes(name ?? "");
    const hovered = canPick(this.#hovered) ? this.#hovered : undefined;
    this.#view.element.classList.toggle("pointing", hovered !== undefined);
    this.#view.overlay.replaceChildren(
      ...this.#last.map((box) => frame("last", box)),
      ...boxes([hovered]).map((box) => frame("hovered", box)),
      ...boxes(this.#hint).flatMap((box) => [frame("hint", box), frame("dashes", box)]),
      ...boxes([this.#picked]).map((box) => frame("picked", box)),
      ...boxes(this.#picked ? this.#open() : []).map(dot),
      ...boxes([this.#cursor]).flatMap((box) => [frame("halo", box), frame("cursor", box)]),
    );
  }
}
