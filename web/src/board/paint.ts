// From the parts of a drawing to SVG elements.

import { type Attributes, svg } from "../ui/dom.ts";
import type { CharacterRun, Figure, Piece, Point, Scene, Shape } from "./types.ts";

/** A character's width and height, in squares. */
export const CHARACTER: Point = [0.6, 1.2];
/** Sprites and text are drawn this many times too large, since browsers set tiny type badly. */
const SIDE = 100;

/** Black or white, whichever can be read on `#rrggbb`. */
export function inkOn(paper: string): string {
  const part = (at: number): number => (Number.parseInt(paper.slice(at, at + 2), 16) / 255) ** 2.2;
  return 0.2126 * part(1) + 0.7152 * part(3) + 0.0722 * part(5) > 0.22 ? "#14202e" : "#ffffff";
}

function pen(colour: string, stroke: number | null): Attributes {
  return stroke === null ? { fill: colour } : { fill: "none", stroke: colour, "stroke-width": stroke };
}

export function paintFloor({ at: [x, y], size: [width, height], floor, seams }: Scene): SVGElement[] {
  const ground = svg("rect", { x, y, width, height, fill: floor });
  if (!seams) return [ground];
  let d = "";
  for (let column = 1; column < width; column++) d += `M${x + column} ${y}v${height}`;
  for (let row = 1; row < height; row++) d += `M${x} ${y + row}h${width}`;
  return [ground, svg("path", { d, stroke: seams, "stroke-width": 0.025 })];
}

export function paintFigure({ points, stroke, colour }: Figure): SVGElement {
  return svg(stroke === null ? "polygon" : "polyline", { points: points.join(" "), ...pen(colour, stroke) });
}

/** The transform that puts a painted piece on its square. */
export function placed({ at: [x, y], size }: Piece, scale = 1): string {
  return `translate(${x + size / 2}px, ${y + size / 2}px) scale(${size * scale})`;
}

export function paintPiece(piece: Piece, shapes: Shape[]): SVGGElement {
  const { colour, label, sprite } = piece;
  const picture = svg("g", { transform: `translate(-0.5 -0.5) scale(${1 / SIDE})` });
  for (const shape of shapes) {
    picture.append(svg(shape.tag, { ...shape.attributes, ...pen(shape.colour ?? colour, shape.stroke) }));
  }
  if (label) {
    const size = Math.min(42, 112 / [...label].length);
    picture.append(
      svg("text", { class: "label", x: 50, y: 50, "font-size": size, fill: inkOn(colour) }, label),
    );
  }
  const element = svg("g", { "data-sprite": sprite }, picture);
  element.style.transform = placed(piece);
  return element;
}

export function paintCharacters(rows: CharacterRun[][]): SVGElement {
  const [width, height] = [CHARACTER[0] * SIDE, CHARACTER[1] * SIDE];
  const papers = svg("g", { "shape-rendering": "crispEdges" });
  const inks = svg("g", { "font-size": SIDE });
  for (const [row, runs] of rows.entries()) {
    let column = 0;
    for (const { text, ink, paper, bold } of runs) {
      const glyphs = [...text];
      const [x, y] = [column * width, row * height];
      if (paper) papers.append(svg("rect", { x, y, width: glyphs.length * width, height, fill: paper }));
      if (text.trim()) {
        const places = glyphs.map((_, index) => x + index * width).join(" ");
        const look = { fill: ink ?? "currentColor", "font-weight": bold ? 700 : undefined };
        inks.append(svg("text", { x: places, y: y + height / 2, ...look }, text.replaceAll(" ", "\u00a0")));
      }
      column += glyphs.length;
    }
  }
  return svg("g", { class: "characters", transform: `scale(${1 / SIDE})` }, papers, inks);
}
