// A board's drawing, as src/browser/board.rs gives it. Lengths are in squares, rightward and then downward.

export type Point = [x: number, y: number];

/** In a square of side 100. */
export interface Shape {
  tag: "rect" | "ellipse" | "path";
  attributes: Record<string, string | number>;
  /** `null` is the piece's own. */
  colour: string | null;
  /** The width of a round pen; `null` fills the shape. */
  stroke: number | null;
}

export interface Piece {
  sprite: string;
  /** Its top left corner. */
  at: Point;
  size: number;
  colour: string;
  label: string;
}

export interface Figure {
  points: Point[];
  stroke: number | null;
  colour: string;
}

/** A part of the board that can be pointed at. */
export interface Spot {
  name: string;
  at: Point;
  size: Point;
}

/** The front piece at `from` goes to `to`. From outside the board, it is the one that ends there. */
export interface Slide {
  from: Point;
  to: Point;
}

export interface Scene {
  /** The part of the board that is drawn. */
  at: Point;
  size: Point;
  floor: string;
  seams: string | null;
  sprites: Record<string, Shape[]>;
  figures: Figure[];
  pieces: Piece[];
  agent: Piece | null;
  /** How long a step lasts, where steps are the instants of a motion. */
  step_seconds: number | null;
  spots: Spot[];
}

export interface CharacterRun {
  text: string;
  ink: string | null;
  paper: string | null;
  bold: boolean;
}

export interface Board {
  /** The characters alone, which tell the whole state. */
  text: string;
  scene: Scene | null;
  /** Row by row, where there is no scene. */
  characters: CharacterRun[][] | null;
  /** In characters. */
  squares: Spot[];
}
