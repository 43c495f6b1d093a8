// The part of a world that is in view, on a canvas: moved by dragging, and zoomed by wheel or pinch.

import type { Point } from "../board/types.ts";
import { h } from "../ui/dom.ts";

export type Area = [corner: Point, size: Point];

/** What src/browser/life.rs replies. */
export interface Frame {
  /** The columns and rows of the living cells in turn, from the corner of the area that was asked for. */
  living: number[];
  view: Area;
  has_edges: [boolean, boolean];
  is_torus: boolean;
  rule: string;
  generation: number;
  summary: string;
  edge_note: string | null;
  notes: string[];
  patterns: string[];
}

/** In pixels. */
const CELL_SIDES = { least: 0.5, most: 56, withLines: 7 };

export class Field {
  readonly element = h("canvas", {
    class: "life-field",
    tabindex: 0,
    role: "img",
    "aria-label": "The world",
  });
  /** Whether a plain drag moves the view, and does not draw. */
  isPanning = false;
  cursor: Point | undefined;
  #centre: Point = [0, 0];
  #side = 16;
  #shown: { frame: Frame; corner: Point } | undefined;
  readonly #pointers = new Map<number, PointerEvent>();
  readonly #onMove: () => unknown;

  constructor(onMove: () => unknown) {
    this.#onMove = onMove;
    const { element } = this;
    new ResizeObserver(() => this.#moved()).observe(element);
    new MutationObserver(() => this.paint()).observe(document.documentElement, { attributes: true });
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    element.addEventListener("pointermove", (event) => this.#drag(event));
    element.addEventListener("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      this.zoom(2 ** (-Math.sign(event.deltaY) * Math.min(0.3, Math.abs(event.deltaY) / 100)), event);
    };
    element.addEventListener("wheel", onWheel, { passive: false });
  }

  get area(): Area {
    const [width, height] = [this.element.clientWidth / this.#side, this.element.clientHeight / this.#side];
    const corner: Point = [Math.floor(this.#centre[0] - width / 2), Math.floor(this.#centre[1] - height / 2)];
    return [corner, [Math.ceil(width) + 1, Math.ceil(height) + 1]];
  }

  /** `undefined` while the pointers move the view. */
  cellAt(event: PointerEvent): Point | undefined {
    if (this.isPanning || this.#pointers.size > 1) return undefined;
    const [x, y] = this.#placeOf(event);
    return [Math.floor(x), Math.floor(y)];
  }

  isAlive([x, y]: Point): boolean {
    if (!this.#shown) return false;
    const { frame, corner } = this.#shown;
    const { living } = frame;
    return living.some(
      (column, at) => at % 2 === 0 && column === x - corner[0] && living[at + 1] === y - corner[1],
    );
  }

  fit([[left, top], [width, height]]: Area): void {
    this.#centre = [left + width / 2, top + height / 2];
    this.#setSide(Math.min(this.element.clientWidth / (width + 1), this.element.clientHeight / (height + 1)));
    this.cursor = undefined;
    this.#moved();
  }

  /** What lies under `around` stays there. */
  zoom(factor: number, around?: { clientX: number; clientY: number }): void {
    const [x, y] = around ? this.#placeOf(around) : this.#centre;
    const before = this.#side;
    this.#setSide(before * factor);
    const share = before / this.#side;
    this.#centre = [x + (this.#centre[0] - x) * share, y + (this.#centre[1] - y) * share];
    this.#moved();
  }

  /** The view follows it. */
  moveCursor([right, down]: readonly [number, number]): void {
    const from = this.cursor;
    const [x, y] = from ? [from[0] + right, from[1] + down] : (this.#centre.map(Math.floor) as Point);
    this.cursor = [x, y];
    this.element.focus({ preventScroll: true });
    const [[left, top], [width, height]] = this.area;
    if (x <= left || x >= left + width - 2) this.#centre[0] += right;
    if (y <= top || y >= top + height - 2) this.#centre[1] += down;
    this.#moved();
  }

  show(frame: Frame, [corner]: Area): void {
    this.#shown = { frame, corner };
    this.paint();
  }

  paint(): void {
    const canvas = this.element;
    const pen = canvas.getContext("2d");
    if (!pen || !this.#shown) return;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    const style = getComputedStyle(canvas);
    const side = this.#side * devicePixelRatio;
    const xOf = (x: number): number => Math.round(width / 2 + (x - this.#centre[0]) * side);
    const yOf = (y: number): number => Math.round(height / 2 + (y - this.#centre[1]) * side);
    const { frame, corner } = this.#shown;
    const [left, right] = this.#span(frame, 0);
    const [top, bottom] = this.#span(frame, 1);

    pen.clearRect(0, 0, width, height);
    pen.fillStyle = style.getPropertyValue("--surface");
    pen.fillRect(xOf(left), yOf(top), xOf(right) - xOf(left), yOf(bottom) - yOf(top));
    const gap = this.#side >= CELL_SIDES.withLines ? 1 : 0;
    pen.fillStyle = style.getPropertyValue("--lines");
    for (let x = left; gap && x <= right; x++) pen.fillRect(xOf(x), yOf(top), 1, yOf(bottom) - yOf(top));
    for (let y = top; gap && y <= bottom; y++) pen.fillRect(xOf(left), yOf(y), xOf(right) - xOf(left), 1);

    pen.fillStyle = style.getPropertyValue("--accent");
    for (let at = 0; at < frame.living.length; at += 2) {
      const x = corner[0] + (frame.living[at] ?? 0);
      const y = corner[1] + (frame.living[at + 1] ?? 0);
      const [across, down] = [xOf(x + 1) - xOf(x) - gap, yOf(y + 1) - yOf(y) - gap];
      pen.fillRect(xOf(x) + gap, yOf(y) + gap, Math.max(1, across), Math.max(1, down));
    }
    pen.strokeStyle = style.getPropertyValue("--text");
    pen.lineWidth = 2 * devicePixelRatio;
    if (this.cursor) pen.strokeRect(xOf(this.cursor[0]), yOf(this.cursor[1]), side, side);
  }

  /** The first cell in view and within any edges, and the one after the last. */
  #span({ view, has_edges }: Frame, axis: 0 | 1): Point {
    const [corner, size] = this.area;
    const [first, end] = [corner[axis], corner[axis] + size[axis]];
    if (!has_edges[axis]) return [first, end];
    const within = (edge: number): number => Math.min(Math.max(edge, first), end);
    return [within(view[0][axis]), within(view[0][axis] + view[1][axis])];
  }

  #setSide(side: number): void {
    this.#side = Math.min(Math.max(side, CELL_SIDES.least), CELL_SIDES.most);
  }

  #placeOf({ clientX, clientY }: { clientX: number; clientY: number }): Point {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    const [right, down] = [clientX - x - width / 2, clientY - y - height / 2];
    return [this.#centre[0] + right / this.#side, this.#centre[1] + down / this.#side];
  }

  #drag(event: PointerEvent): void {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (!other && !this.isPanning && event.buttons === 1) return;
    const scale = this.#side * this.#pointers.size;
    this.#centre[0] -= (event.clientX - before.clientX) / scale;
    this.#centre[1] -= (event.clientY - before.clientY) / scale;
    const gapTo = ({ clientX, clientY }: PointerEvent): number =>
      other ? Math.max(1, Math.hypot(clientX - other.clientX, clientY - other.clientY)) : 1;
    this.zoom(gapTo(event) / gapTo(before));
  }

  #moved(): void {
    this.paint();
    this.#onMove();
  }
}
