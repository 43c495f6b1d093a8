// The arrow keys, and the letters that stand for them.

/** Up, right, down and left. */
export type Direction = 0 | 1 | 2 | 3;

/** How far rightward and downward each direction leads. */
export const STEPS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
] as const;

/** By their place, so that WASD is ZQSD on a French keyboard. */
const KEYS: Record<string, Direction> = {
  ArrowUp: 0,
  ArrowRight: 1,
  ArrowDown: 2,
  ArrowLeft: 3,
  KeyW: 0,
  KeyD: 1,
  KeyS: 2,
  KeyA: 3,
};

export function directionOf(event: KeyboardEvent): Direction | undefined {
  return KEYS[event.key] ?? KEYS[event.code];
}

/** Whether the key is part of a shortcut of the browser's. */
export function isShortcut(event: KeyboardEvent): boolean {
  return event.ctrlKey || event.metaKey || event.altKey;
}
