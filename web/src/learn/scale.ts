// From values to colours: blue above zero and orange below, which no common colour blindness confuses.

import type { StateValues } from "./types.ts";

const STOPS = [
  [165, 60, 5],
  [243, 165, 95],
  [246, 248, 250],
  [110, 170, 215],
  [20, 75, 140],
];
/** On each side of the neutral one. */
const SHADES = 16;
const FAINTEST = 3;

export const COLOURS: string[] = Array.from({ length: 2 * SHADES + 1 }, (_, level) => {
  const place = (level / (2 * SHADES)) * (STOPS.length - 1);
  const index = Math.min(Math.floor(place), STOPS.length - 2);
  const [from = [], to = []] = STOPS.slice(index);
  const parts = from.map((part, channel) => Math.round(part + ((to[channel] ?? 0) - part) * (place - index)));
  return `#${parts.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
});

export class Scale {
  readonly low: number = Infinity;
  readonly high: number = -Infinity;

  constructor(values: Pick<StateValues, "v">[]) {
    for (const { v } of values) {
      this.low = Math.min(this.low, v ?? Infinity);
      this.high = Math.max(this.high, v ?? -Infinity);
    }
    if (this.low > this.high) [this.low, this.high] = [0, 0];
  }

  get largest(): number {
    return Math.max(-this.low, this.high);
  }

  /** An index of `COLOURS`. The neutral colour goes to zero, or to the end that is nearest to it. */
  level(value: number): number {
    const neutral = Math.min(Math.max(0, this.low), this.high);
    const reach = Math.max(this.high - neutral, neutral - this.low);
    const share = reach > 0 ? Math.abs(value - neutral) / reach : 0;
    // The first faint values must show.
    const shade = Math.min(FAINTEST + Math.round(share ** 0.75 * (SHADES - FAINTEST)), SHADES);
    return SHADES + Math.sign(value - neutral) * shade;
  }
}
