// A map as the editor holds it, and what src/browser/draw.rs says of it.

import type { Board, Point } from "../board/types.ts";

/** Never changed, so that undo can keep it. */
export interface Drawing {
  kind: string;
  /** Row by row, each as it is written. */
  cells: string[][];
  /** The environment's other keys, as lines of TOML. */
  settings: string;
}

export interface Kind {
  name: string;
  variants: string[];
  empty: string;
  /** What a number is, where a cell may be one. */
  number: string | null;
  separator: string;
  max_side: number;
}

export interface Tool {
  name: string;
  cell: string;
  is_unique: boolean;
  board: Board;
}

export interface Verdict {
  board: Board;
  tools: Tool[];
  /** Why it cannot be played. Without one, the rest is there. */
  fault?: { message: string; help: string };
  config?: string;
  route?: { moves: string[]; stops: Point[] } | null;
  step_limit?: number;
  notes?: string[];
}

export function sizeOf({ cells }: Drawing): Point {
  return [cells[0]?.length ?? 0, cells.length];
}

export function textOf({ cells }: Drawing, { separator }: Kind): string {
  return cells.map((row) => `${row.join(separator)}\n`).join("");
}

export function linkOf(drawing: Drawing, kind: Kind): URLSearchParams {
  const link = new URLSearchParams({ env: drawing.kind, map: textOf(drawing, kind) });
  if (drawing.settings) link.set("settings", drawing.settings);
  return link;
}

export function painted(drawing: Drawing, places: Point[], cell: string): Drawing {
  const cells = drawing.cells.map((row) => [...row]);
  for (const [x, y] of places) cells[y]?.splice(x, 1, cell);
  return { ...drawing, cells };
}

export function replaced(drawing: Drawing, old: string, cell: string): Drawing {
  return { ...drawing, cells: drawing.cells.map((row) => row.map((own) => (own === old ? cell : own))) };
}

/** It grows and shrinks at the right and at the bottom. */
export function resized(drawing: Drawing, [width, height]: Point, empty: string): Drawing {
  const row = (y: number): string[] =>
    Array.from({ length: width }, (_, x) => drawing.cells[y]?.[x] ?? empty);
  return { ...drawing, cells: Array.from({ length: height }, (_, y) => row(y)) };
}
