// The board that is drawn on, with its tools, its cursor and its shortest route.

import type { Point } from "../board/types.ts";
import { BoardView } from "../board/view.ts";
import { h, setText, svg } from "../ui/dom.ts";
import { directionOf, STEPS } from "../ui/keys.ts";
import { drawWith } from "../ui/stroke.ts";
import { type Drawing, painted, replaced, sizeOf, type Tool, type Verdict } from "./drawing.ts";

export interface Editor {
  drawing(): Drawing | undefined;
  /** Shows a stroke under way. */
  sketch(drawing: Drawing): unknown;
  /** Makes what was sketched one step of undo. */
  commit(): unknown;
}

function paintRoute(stops: Point[]): SVGElement[] {
  const middles = stops.map(([x, y]): Point => [x + 0.5, y + 0.5]);
  const heads = middles.flatMap(([x, y], index) => {
    const [fromX, fromY] = middles[index - 1] ?? [x, y];
    const length = Math.hypot(x - fromX, y - fromY);
    if (length === 0) return [];
    const turn = (Math.atan2(y - fromY, x - fromX) * 180) / Math.PI;
    return svg("path", { d: "M-.42 0l-.24 -.16v.32z", transform: `translate(${x} ${y}) rotate(${turn})` });
  });
  return [svg("g", { class: "route" }, svg("polyline", { points: middles.join(" ") }), ...heads)];
}

export class Easel {
  readonly view = new BoardView("The map");
  readonly toolbox = h("div", { class: "toolbox", role: "group", "aria-label": "Tools" });
  /** Tells a screen reader what the cursor is on. */
  readonly speaker = h("p", { class: "unseen", "aria-live": "polite" });
  readonly #editor: Editor;
  #tools: Tool[] = [];
  #chosen: string | undefined;
  /** What the stroke under way leaves. */
  #ink: Tool | undefined;
  /** The map without the one thing that the stroke under way moves. */
  #underneath: Drawing | undefined;
  #cursor: Point | undefined;

  constructor(editor: Editor) {
    this.#editor = editor;
    this.view.element.tabIndex = 0;
    const cellAt = (event: PointerEvent): Point | undefined => {
      const picked = this.view.pick(event);
      return picked && [picked.column, picked.row];
    };
    const begin = (cell: Point): void => {
      this.#cursor = undefined;
      this.#dip(cell);
    };
    drawWith({ cellAt, begin, draw: (cells) => this.#draw(cells), end: editor.commit }, this.view.element);
  }

  show({ board, tools, route }: Verdict): void {
    this.view.show(board);
    this.view.underlay.replaceChildren(...paintRoute(route?.stops ?? []));
    this.#showCursor();
    const namesOf = (tools: Tool[]): string => tools.map((tool) => tool.name).join();
    if (namesOf(tools) === namesOf(this.#tools)) return;
    this.#tools = tools;
    this.toolbox.replaceChildren(...tools.map((tool, index) => this.#buttonOf(tool, index)));
    this.choose(this.#tool()?.cell);
  }

  choose(cell: string | undefined): void {
    this.#chosen = cell;
    for (const one of this.toolbox.querySelectorAll("button")) one.ariaPressed = String(one.value === cell);
  }

  /** Whether the key was of use. With shift, the cursor draws as it goes. */
  key(event: KeyboardEvent): boolean {
    const drawing = this.#editor.drawing();
    const direction = directionOf(event);
    const tool = this.#tools[Number(event.key) - 1];
    if (!drawing) return false;
    if (tool) this.choose(tool.cell);
    else if (direction !== undefined) {
      const [width, height] = sizeOf(drawing);
      const [x, y] = this.#cursor ?? [0, 0];
      const [right, down] = this.#cursor ? STEPS[direction] : [0, 0];
      const within = (at: number, end: number): number => Math.min(Math.max(at, 0), end - 1);
      this.#cursor = [within(x + right, width), within(y + down, height)];
      this.view.element.focus({ preventScroll: true });
      if (event.shiftKey) this.#stamp(this.#tool());
    } else if (!this.#cursor) return false;
    else if (event.key === " " || event.key === "Enter") this.#stamp(this.#dip(this.#cursor));
    else if (event.key === "Backspace" || event.key === "Delete") this.#stamp(this.#tools[0]);
    else return false;
    this.#showCursor();
    return true;
  }

  /** At first, the one after the empty cell's. */
  #tool(): Tool | undefined {
    return this.#tools.find((tool) => tool.cell === this.#chosen) ?? this.#tools[1];
  }

  /** A stroke that begins on the tool's own kind of cell rubs out. */
  #dip([x, y]: Point): Tool | undefined {
    this.#underneath = undefined;
    const tool = this.#tool();
    const rubsOut = !tool?.is_unique && this.#editor.drawing()?.cells[y]?.[x] === tool?.cell;
    this.#ink = rubsOut ? this.#tools[0] : tool;
    return this.#ink;
  }

  #stamp(ink: Tool | undefined): void {
    this.#ink = ink;
    this.#underneath = undefined;
    if (this.#cursor) this.#draw([this.#cursor]);
    this.#editor.commit();
  }

  #draw(places: Point[]): void {
    const [drawing, ink] = [this.#editor.drawing(), this.#ink];
    if (!drawing || !ink) return;
    // The board may still show a larger map than the drawing has become.
    const within = places.filter(([x, y]) => drawing.cells[y]?.[x] !== undefined);
    if (!ink.is_unique) this.#editor.sketch(painted(drawing, within, ink.cell));
    else {
      // Dragged over the map as it was, so that it leaves no trail of empty cells.
      this.#underneath ??= replaced(drawing, ink.cell, this.#tools[0]?.cell ?? "");
      this.#editor.sketch(painted(this.#underneath, within.slice(-1), ink.cell));
    }
  }

  #showCursor(): void {
    const [x, y] = this.#cursor ?? [-1, -1];
    const cell = this.#editor.drawing()?.cells[y]?.[x];
    if (cell === undefined) this.#cursor = undefined;
    const box = { x: x + 0.06, y: y + 0.06, width: 0.88, height: 0.88, rx: 0.12 };
    const marks = this.#cursor ? ["halo", "cursor"] : [];
    this.view.overlay.replaceChildren(...marks.map((kind) => svg("rect", { class: kind, ...box })));
    const name = this.#tools.find((tool) => tool.cell === cell)?.name ?? cell;
    setText(this.speaker, this.#cursor ? `row ${y + 1}, column ${x + 1}: ${name}` : "");
  }

  #buttonOf({ name, cell, board }: Tool, index: number): HTMLElement {
    const sample = new BoardView("");
    sample.show(board);
    sample.element.ariaHidden = "true";
    const title = index < 9 ? `${name} (${index + 1})` : name;
    const onclick = (event: MouseEvent): void => {
      this.choose(cell);
      // After a click, Enter should draw and not choose again.
      if (event.detail > 0) this.view.element.focus({ preventScroll: true });
    };
    return h("button", { type: "button", value: cell, title, onclick }, sample.element, name);
  }
}
