// The replies of src/browser/learn.

import type { Board } from "../board/types.ts";

export interface Preset {
  name: string;
  env: string;
  /** `null` for one that is solved. */
  learner: string | null;
}

export interface Axis {
  name: string;
  labels: string[];
}

/** One layer of the states. It lies on a board, on a line of `columns`, or on a plane. */
export interface Grid {
  title: string;
  width: number;
  /** Row by row, a state's number or else a mark. */
  squares: (number | string)[];
  board: Board | null;
  rows: Axis | null;
  columns: Axis | null;
}

export interface StateValues {
  v: number | null;
  /** By action; `null` for an illegal one. */
  q: (number | null)[];
  best: number[];
}

export interface Dial {
  key: string;
  value: number;
  is_scheduled: boolean;
  is_of_table?: boolean;
}

export interface Setting {
  /** Empty for a key at the top. */
  table: string;
  name: string;
  about: string;
  value: string | null;
}

/** A step of a training episode. */
export interface Moment {
  board: Board;
  episode: number;
  step: number;
  total_reward: number;
  is_last: boolean;
  /** How many updates followed it. */
  updates: number;
  /** The latest state that is not terminal. */
  state: number | null;
  /** The state in which `action` was taken. */
  focus: { name: string; values: StateValues } | null;
  action: number | null;
}

export interface View {
  episodes: number;
  /** A solver's are its sweeps and improvements. */
  steps: number;
  is_over: boolean;
  dials: Dial[];
  notes: string[];
  seconds?: number;
  share?: number;
  is_steered?: boolean;
  values?: StateValues[];
  moment?: Moment;
  /** The board, where no episode is under way. */
  start?: Board;
  start_state?: number | null;
  /** What a slider has changed. */
  changed?: Pick<Prepared, "environment" | "keys" | "config">;
  /** The last update, spelled out, and its state. */
  lines?: string[] | null;
  updated?: number | null;
  sweeps?: number;
  has_settled?: boolean;
  points?: [sweeps: number, value: number][];
}

export interface Prepared {
  /** A `table`'s updates can be watched. The others show a policy at play; a `large` one takes many steps. */
  mode: "table" | "network" | "large" | "solver";
  environment: {
    kind: string;
    config: string;
    world: string;
    learners: string[];
    can_solve: boolean;
    is_game: boolean;
  };
  learner: string;
  /** Whether it keeps probabilities, in place of action values. */
  is_stochastic?: boolean;
  /** A solver's method. */
  title?: string;
  /** Every setting of a run. */
  config?: string;
  keys: Setting[];
  grids: Grid[];
  states: string[];
  actions: string[];
  /** The column that best shows its progress. */
  measure: string;
  notes: string[];
  view: View;
}

/** A step of an episode that is only for show. */
export interface Frame {
  board: Board;
  state: number | null;
  step: number;
  total_reward: number;
  is_last: boolean;
  actions: { name: string; value: number | null; is_chosen: boolean }[];
}

/** By column. */
export type Log = Record<string, (number | null)[]>;

export interface Baselines {
  baselines: { agent: string; mean_return: number; mean_steps: number | null }[];
  /** Why any is missing. */
  notes: string[];
}
