// Drawing on cells with a pointer.

import type { Point } from "../board/types.ts";

/** The second finger of a pinch comes down within this time. */
const PINCH_MILLISECONDS = 100;

export interface Pen {
  /** The cell under the pointer, if it can be drawn on. */
  cellAt(event: PointerEvent): Point | undefined;
  begin(cell: Point): unknown;
  /** Every cell on the way, however fast the pointer moves. The first is among them. */
  draw(cells: Point[]): unknown;
  end(): unknown;
}

function cellsBetween(from: Point, to: Point): Point[] {
  const steps = Math.max(Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1]));
  const along = (axis: 0 | 1, step: number): number =>
    from[axis] + Math.round(((to[axis] - from[axis]) * step) / steps);
  return Array.from({ length: steps }, (_, index) => [along(0, index + 1), along(1, index + 1)]);
}

/** A quick drag would otherwise count as a fling, and the next tap would only stop it. */
export function keepFromFlinging(element: HTMLElement, isDragged: () => boolean): void {
  element.addEventListener("touchmove", (event) => isDragged() && event.preventDefault(), { passive: false });
}

export function drawWith(pen: Pen, element: HTMLElement): void {
  keepFromFlinging(element, () => true);
  let isDown = false;
  let last: Point | undefined;
  /** The cells that a finger has touched, while it may yet be the first of a pinch. */
  let held: Point[] | undefined;
  function release(): void {
    if (held) pen.draw(held);
    held = undefined;
  }
  element.addEventListener("pointerdown", (event) => {
    held = undefined;
    if (!event.isPrimary || event.button !== 0) return;
    last = pen.cellAt(event);
    if (!last) return;
    isDown = true;
    element.setPointerCapture(event.pointerId);
    pen.begin(last);
    held = [last];
    if (event.pointerType === "touch") setTimeout(release, PINCH_MILLISECONDS);
    else release();
  });
  element.addEventListener("pointermove", (event) => {
    if (!isDown || !event.isPrimary) return;
    const cell = pen.cellAt(event);
    const cells = cell ? (last ? cellsBetween(last, cell) : [cell]) : [];
    last = cell;
    if (held) held.push(...cells);
    else if (cells.length > 0) pen.draw(cells);
  });
  element.addEventListener("lostpointercapture", (event) => {
    if (!isDown || !event.isPrimary) return;
    isDown = false;
    release();
    pen.end();
  });
}
