// What src/browser/play.rs replies.

import type { Board, Slide } from "../board/types.ts";

export interface Exhibit {
  name: string;
  about: string;
  is_game: boolean;
  board: Board | null;
}

export interface Player {
  name: string;
  symbol: string;
  /** `null` for a person. */
  agent: string | null;
}

/** What stays the same through a round. */
export interface Setup {
  kind: string;
  config: string;
  rules: string;
  variants: string[];
  levels: string[];
  agents: string[];
  players: Player[];
  hints_from: string;
  /** Their names, by number. */
  actions: string[];
  /** The action of each direction. */
  arrows: (number | null)[];
  /** Where it is played in real time. */
  step_seconds: number | null;
  /** Whether the arrows ask for a lane. */
  has_lanes: boolean;
  is_drawable: boolean;
  notes: string[];
}

export interface Position {
  board: Board;
  slides: Slide[] | null;
  legal: number[];
  mover: number;
  is_over: boolean;
  is_truncated: boolean;
  is_persons_turn: boolean;
  winner: number | null;
  score: string;
  /** Of the move that was just made. */
  reward: string | null;
  steps: number;
  /** The latest. */
  moves: [action: number, side: number][];
  can_undo: boolean;
}

export interface Begun {
  setup: Setup;
  position: Position;
}

export interface League {
  rows: { name: string; score: number; moves: number; assisted: boolean }[] | null;
  entered: { place: number; stored: string } | null;
}
