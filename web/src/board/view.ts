// Shows any board, and moves its pieces smoothly from one picture to the next.

import "./board.css";
import { h, setText, svg } from "../ui/dom.ts";
import { CHARACTER, paintCharacters, paintFigure, paintFloor, paintPiece, placed } from "./paint.ts";
import type { Board, Piece, Point, Scene, Slide, Spot } from "./types.ts";

export interface Motion {
  /** In milliseconds. Without it, the new picture shows at once. */
  duration?: number;
  slides?: Slide[];
  /** Whether one motion runs on into the next, as on a road. */
  isSteady?: boolean;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Picked {
  row: number;
  column: number;
  name: string | undefined;
}

interface Shown {
  piece: Piece;
  element: SVGGElement;
}

const POP_MILLISECONDS = 130;
/** More new pieces than this are another board, and no move. */
const MAX_POPS = 12;
const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

function keyOf({ sprite, at, size, colour, label }: Piece): string {
  return `${sprite} ${at} ${size} ${colour} ${label}`;
}

function painted(scene: Scene, piece: Piece): Shown {
  return { piece, element: paintPiece(piece, scene.sprites[piece.sprite] ?? []) };
}

export class BoardView {
  readonly element: HTMLElement;
  /** For the caller's own marks, in squares: behind the pieces, and in front of all. */
  readonly underlay = svg("g");
  readonly overlay = svg("g");
  readonly #floor = svg("g");
  readonly #figures = svg("g");
  readonly #pieces = svg("g");
  readonly #agentLayer = svg("g", { class: "agent" });
  readonly #description = svg("desc");
  readonly #picture: SVGSVGElement;
  #shown: Shown[] = [];
  #agent: Shown | undefined;
  #floorKey = "";
  #spots: Spot[] = [];
  #unit: Point = [1, 1];
  #frame: Box = { x: 0, y: 0, width: 0, height: 0 };
  /** Ends the motion under way. */
  #arrive: (() => void) | undefined;

  constructor(label: string) {
    const layers = [this.#floor, this.#figures, this.underlay, this.#pieces, this.#agentLayer, this.overlay];
    this.#picture = svg("svg", { role: "img", "aria-label": label }, this.#description, ...layers);
    this.element = h("div", { class: "board" }, this.#picture);
  }

  show(board: Board, motion: Motion = {}): void {
    this.#arrive?.();
    setText(this.#description, board.text);
    const { scene } = board;
    if (!scene) {
      this.#showCharacters(board);
      return;
    }
    this.#unit = [1, 1];
    this.#spots = scene.spots;
    this.#setFrame(scene.at, scene.size);
    const floorKey = `${scene.at} ${scene.size} ${scene.floor} ${scene.seams}`;
    if (floorKey !== this.#floorKey) this.#floor.replaceChildren(...paintFloor(scene));
    this.#floorKey = floorKey;
    this.#figures.replaceChildren(...scene.figures.map(paintFigure));
    const duration = prefersStillness.matches ? 0 : (motion.duration ?? 0);
    if (duration > 0) this.#glideTo(scene, motion, duration);
    else this.#settle(scene, false);
  }

  /** The square under a pointer, and the name of the nearest spot that covers it. */
  pick(event: { clientX: number; clientY: number }): Picked | undefined {
    const toBoard = this.#picture.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toBoard);
    const covers = (box: Box): boolean =>
      x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
    if (!covers(this.#frame)) return undefined;
    const distance = (box: Box): number => Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
    const near = this.#spots.filter((spot) => covers(this.#boxOf(spot)));
    near.sort((a, b) => distance(this.#boxOf(a)) - distance(this.#boxOf(b)));
    return { row: Math.floor(y / this.#unit[1]), column: Math.floor(x / this.#unit[0]), name: near[0]?.name };
  }

  /** Where a named spot lies, in the units of `overlay`. */
  box(name: string): Box | undefined {
    const spot = this.#spots.find((spot) => spot.name === name);
    return spot && this.#boxOf(spot);
  }

  #boxOf({ at, size }: { at: Point; size: Point }): Box {
    const [across, down] = this.#unit;
    return { x: at[0] * across, y: at[1] * down, width: size[0] * across, height: size[1] * down };
  }

  #setFrame(at: Point, size: Point): void {
    this.#frame = this.#boxOf({ at, size });
    const { x, y, width, height } = this.#frame;
    const viewBox = `${x} ${y} ${width} ${height}`;
    if (this.#picture.getAttribute("viewBox") === viewBox) return;
    this.#picture.setAttribute("viewBox", viewBox);
    this.element.style.setProperty("--columns", String(width));
    this.element.style.setProperty("--rows", String(height));
  }

  #showCharacters({ characters, squares }: Board): void {
    const rows = characters ?? [];
    this.#unit = CHARACTER;
    this.#spots = squares;
    const width = (rows[0] ?? []).reduce((sum, run) => sum + [...run.text].length, 0);
    this.#setFrame([0, 0], [Math.max(width, 1), Math.max(rows.length, 1)]);
    this.#floor.replaceChildren(paintCharacters(rows));
    this.#floorKey = "";
    for (const layer of [this.#figures, this.#pieces, this.#agentLayer]) layer.replaceChildren();
    this.#shown = [];
    this.#agent = undefined;
  }

  /** Moves the pieces of the old picture, and shows the new one once they have arrived. */
  #glideTo(scene: Scene, { slides = [], isSteady }: Motion, duration: number): void {
    const moves: [Shown, Point][] = [];
    const isAt = (piece: Piece, place: Point): boolean => `${piece.at}` === `${place}`;
    for (const { from, to } of slides) {
      const entering = from[1] < scene.at[1] && scene.pieces.findLast((piece) => isAt(piece, to));
      if (entering) this.#shown.push(painted(scene, { ...entering, at: from }));
      const shown = this.#shown.findLast(({ piece }) => isAt(piece, from));
      if (shown) moves.push([shown, to]);
    }
    for (const [{ element }] of moves) this.#pieces.append(element);
    if (this.#agent && scene.agent && `${this.#agent.piece.at}` !== `${scene.agent.at}`) {
      moves.push([this.#agent, scene.agent.at]);
    }
    if (moves.length === 0) {
      this.#settle(scene, true);
      return;
    }
    const easing = isSteady || scene.step_seconds ? "linear" : "cubic-bezier(0.3, 0, 0.3, 1)";
    const glides = moves.map(([shown, to]) => {
      const from = shown.piece;
      shown.piece = { ...from, at: to };
      const transform = [placed(from), placed(shown.piece)];
      shown.element.style.transform = placed(shown.piece);
      return shown.element.animate({ transform }, { duration, easing });
    });
    const timer = setTimeout(() => this.#arrive?.(), duration);
    this.#arrive = (): void => {
      this.#arrive = undefined;
      clearTimeout(timer);
      for (const glide of glides) glide.cancel();
      this.#settle(scene, true);
    };
  }

  /** Keeps the elements of the pieces that stay as they are. */
  #settle(scene: Scene, pops: boolean): void {
    const old = new Map(this.#shown.map((shown) => [keyOf(shown.piece), shown]));
    const added: Shown[] = [];
    const next = scene.pieces.map((piece) => {
      const key = keyOf(piece);
      const kept = old.get(key);
      old.delete(key);
      const shown = kept ?? painted(scene, piece);
      if (!kept) added.push(shown);
      return shown;
    });
    const staying = new Set(next);
    for (const shown of this.#shown) if (!staying.has(shown)) shown.element.remove();
    let place = this.#pieces.firstChild;
    for (const { element } of next) {
      if (element === place) place = element.nextSibling;
      else this.#pieces.insertBefore(element, place);
    }
    this.#shown = next;
    if (pops && added.length <= MAX_POPS && !scene.step_seconds) {
      for (const { piece, element } of added) {
        const transform = [0.5, 1.08, 1].map((scale) => placed(piece, scale));
        element.animate({ transform }, POP_MILLISECONDS);
      }
    }
    if (scene.agent && this.#agent && keyOf(scene.agent) === keyOf(this.#agent.piece)) return;
    this.#agent = scene.agent ? painted(scene, scene.agent) : undefined;
    this.#agentLayer.replaceChildren(this.#agent?.element ?? "");
  }
}
