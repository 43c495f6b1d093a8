// A board too large to make out is shown in part.

import type { Board, Point } from "./types.ts";

const MAX_SIDE = 40;

/** The squares around its agent. */
export function aroundAgent(board: Board): Board {
  const { scene } = board;
  const agent = scene?.agent;
  if (!scene || !agent || Math.max(...scene.size) <= MAX_SIDE) return board;
  const size = scene.size.map((side) => Math.min(side, MAX_SIDE)) as Point;
  const start = (axis: 0 | 1): number => {
    const last = scene.at[axis] + scene.size[axis] - size[axis];
    return Math.min(Math.max(Math.round(agent.at[axis] - size[axis] / 2), scene.at[axis]), last);
  };
  const at: Point = [start(0), start(1)];
  const pieces = scene.pieces.filter(
    ({ at: [x, y] }) => x >= at[0] && x < at[0] + size[0] && y >= at[1] && y < at[1] + size[1],
  );
  return { ...board, scene: { ...scene, at, size, pieces } };
}
