// One grid of states, with its values on it: over the board's own drawing, or between two axes.

import { paintPiece, placed } from "../board/paint.ts";
import type { Board, Piece, Point, Scene } from "../board/types.ts";
import { BoardView, type Motion } from "../board/view.ts";
import { h, setAttributes, svg } from "../ui/dom.ts";
import { columnHeight, direction, Heat } from "./heat.ts";
import type { Scale } from "./scale.ts";
import type { Axis, Grid, StateValues } from "./types.ts";

const BADGE = 0.46;
const MOST_IN_LINE = 30;

/** A few states that have no places of their own stand in a line. A solver's terminal ones have no name. */
export function lineOf(states: string[]): Grid[] {
  const squares = [...states.keys()].filter((state) => states[state]);
  if (squares.length < 2 || squares.length > MOST_IN_LINE) return [];
  const columns = { name: "state", labels: states.filter(Boolean) };
  return [{ title: "", width: squares.length, squares, board: null, rows: null, columns }];
}

/** The room that an axis's longest label needs, in units of its type's size. */
function labelWidth(axis: Axis | null): number {
  return 0.6 * Math.max(0, ...(axis?.labels ?? []).map((label) => label.length)) + 0.6;
}

/** The size of an axis's type, in squares. */
function typeSize(grid: Grid): number {
  const usual = Math.max(grid.width, 7) / 26;
  // On a short line, smaller type lets each state keep its label.
  const fitting = 1 / labelWidth(grid.columns);
  return !grid.rows && fitting > usual / 2 ? Math.min(usual, fitting) : usual;
}

/** An empty scene with room for the axes. */
function bareBoard(grid: Grid): Board {
  const type = typeSize(grid);
  const [left, top] = [grid.rows ? 4 * type : type, columnHeight(grid) + 0.2];
  const size: Point = [left + grid.width + type, top + grid.squares.length / grid.width + 3.2 * type];
  const empty = { sprites: {}, figures: [], pieces: [], agent: null, step_seconds: null, seams: null };
  return {
    text: "",
    characters: null,
    squares: [],
    scene: { ...empty, spots: [], at: [-left, -top], size, floor: "none" },
  };
}

function paintAxes(grid: Grid): SVGElement {
  const type = typeSize(grid);
  const height = grid.squares.length / grid.width;
  const axes = svg("g", { class: "axes", transform: "scale(0.01)", "font-size": 100 * type });
  const write = (text: string, x: number, y: number, turn = 0): void =>
    axes.append(svg("text", { transform: `translate(${100 * x} ${100 * y}) rotate(${turn})` }, text));
  const spaced = ({ labels }: Axis, room: number): [number, string][] =>
    [...labels.entries()].filter(([index]) => index % Math.ceil(room - 1e-9) === 0);
  if (grid.columns) {
    for (const [x, label] of spaced(grid.columns, labelWidth(grid.columns) * type))
      write(label, x + 0.5, height + 0.9 * type);
    write(grid.columns.name, grid.width / 2, height + 2.3 * type);
  }
  if (grid.rows) {
    for (const [y, label] of spaced(grid.rows, 1.3 * type)) write(label, -1.2 * type, y + 0.5);
    write(grid.rows.name, -3.2 * type, height / 2, -90);
  }
  for (const [index, mark] of grid.squares.entries()) {
    if (typeof mark === "string")
      write(mark, (index % grid.width) + 0.5, Math.floor(index / grid.width) + 0.5);
  }
  return axes;
}

export class Layer {
  readonly element: HTMLElement;
  /** Whether the agent can be drawn on it. */
  readonly isBoard: boolean;
  readonly #grid: Grid;
  readonly #ground: Board;
  readonly #view: BoardView;
  readonly #heat: Heat;
  readonly #badges = svg("g");
  readonly #updated = svg("rect", {
    class: "updated",
    width: 0.92,
    height: 0.92,
    rx: 0.08,
    visibility: "hidden",
  });
  readonly #cursor = svg("rect", {
    class: "cursor",
    width: 0.92,
    height: 0.92,
    rx: 0.08,
    visibility: "hidden",
  });
  #badgesKey = "";
  #pointed: number | undefined;
  #side = 0;
  #repaint = (): void => {};

  constructor(grid: Grid, actions: string[], caption: string, onPoint: (state: number | undefined) => void) {
    this.#grid = grid;
    this.isBoard = Boolean(grid.board?.scene);
    this.#ground = grid.board?.scene
      ? { ...grid.board, scene: { ...grid.board.scene, agent: null } }
      : bareBoard(grid);
    this.#view = new BoardView(grid.title || "The values");
    this.#heat = new Heat(grid, actions);
    this.#view.underlay.append(
      this.isBoard ? "" : paintAxes(grid),
      this.#heat.element,
      this.#badges,
      this.#updated,
    );
    this.#view.overlay.append(this.#cursor);
    const point = (event: PointerEvent): void => {
      const picked = this.#view.pick(event);
      onPoint(picked && this.#stateAt([picked.column, columnHeight(grid) ? 0 : picked.row]));
    };
    setAttributes(this.#view.element, {
      tabindex: 0,
      role: "group",
      "aria-label": `${grid.title || "Board"}: the arrow keys go from state to state`,
      onpointermove: point,
      onpointerdown: point,
      // A finger leaves as it lifts, and what it pointed at must stay.
      onpointerleave: (event: PointerEvent) => event.pointerType === "mouse" && onPoint(undefined),
      onblur: () => onPoint(undefined),
      onkeydown: (event: KeyboardEvent) => {
        const heading = direction(event.key.replace("Arrow", "").toLowerCase());
        if (!heading && event.key !== "Escape") return;
        event.preventDefault();
        onPoint(heading && this.#next(heading));
      },
    });
    new ResizeObserver(([entry]) => {
      this.#side = (entry?.contentRect.width ?? 0) / (this.#ground.scene?.size[0] ?? 1);
      this.#repaint();
    }).observe(this.#view.element);
    this.element = h("figure", {}, this.#view.element, caption && h("figcaption", {}, caption));
    this.showGround();
  }

  has(state: number): boolean {
    return this.#heat.places.has(state);
  }

  showGround(): void {
    this.showBoard(this.#ground);
  }

  /** What stands on a state shrinks into a corner, and leaves the square to its value. */
  showBoard(board: Board, motion: Motion = {}): void {
    const scene = board.scene as Scene;
    const isOnState = (piece: Piece): boolean => this.#stateAt(piece.at) !== undefined;
    const badges = scene.pieces.filter((piece) => isOnState(piece) && piece.sprite !== "ground");
    if (JSON.stringify(badges) !== this.#badgesKey) {
      this.#badgesKey = JSON.stringify(badges);
      this.#badges.replaceChildren();
      for (const piece of badges) {
        const element = this.#badges.appendChild(paintPiece(piece, scene.sprites[piece.sprite] ?? []));
        const inset = (1 - BADGE) / 2;
        element.style.transform = placed({ ...piece, at: [piece.at[0] - inset, piece.at[1] - inset] }, BADGE);
      }
    }
    const pieces = scene.pieces.filter((piece) => !isOnState(piece));
    this.#view.show({ ...board, scene: { ...scene, pieces } }, motion);
  }

  showValues(values: StateValues[], scale: Scale, updated: number | undefined): void {
    this.#repaint = (): void => this.#heat.show(values, scale, this.#side);
    this.#repaint();
    this.#ring(this.#updated, updated);
  }

  showCursor(state: number | undefined): void {
    this.#pointed = state;
    this.#ring(this.#cursor, state);
  }

  #ring(ring: SVGElement, state: number | undefined): void {
    const [x, y] = this.#heat.places.get(state ?? -1) ?? [];
    setAttributes(
      ring,
      x === undefined ? { visibility: "hidden" } : { visibility: "visible", x: x + 0.04, y: (y ?? 0) + 0.04 },
    );
  }

  #stateAt([x, y]: Point): number | undefined {
    const square = x >= 0 && x < this.#grid.width ? this.#grid.squares[y * this.#grid.width + x] : undefined;
    return typeof square === "number" ? square : undefined;
  }

  /** The nearest state that way, by preference in a straight line. */
  #next([dx, dy]: Point): number | undefined {
    const from = this.#heat.places.get(this.#pointed ?? -1);
    if (!from) return this.#heat.places.keys().next().value;
    let [nearest, least] = [this.#pointed, Infinity];
    for (const [state, [x, y]] of this.#heat.places) {
      const along = (x - from[0]) * dx + (y - from[1]) * dy;
      const cost = along + 4 * Math.abs((x - from[0]) * dy - (y - from[1]) * dx);
      if (along > 0 && cost < least) [nearest, least] = [state, cost];
    }
    return nearest;
  }
}
