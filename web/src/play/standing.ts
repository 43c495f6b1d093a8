// How a round stands, in words.

import { type Child, h } from "../ui/dom.ts";
import type { Position, Setup } from "./types.ts";

export function token(setup: Setup, side: number): HTMLElement {
  return h("span", { class: `token side-${side}` }, setup.players[side]?.symbol);
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function ofGame(setup: Setup, { is_over, winner, mover }: Position): Child[] {
  if (is_over && winner === null) return ["A draw"];
  const side = winner ?? mover;
  const { name = "", agent } = setup.players[side] ?? {};
  const isYou = !agent && setup.players.some((player) => player.agent);
  const who = agent ? `The agent (${name})` : name;
  if (is_over) return [token(setup, side), isYou ? "You win" : `${who} wins`];
  return [token(setup, side), isYou ? "Your move" : `${who} ${agent ? "is thinking…" : "to move"}`];
}

function ofOne({ is_over, is_truncated, score, steps }: Position): Child[] {
  const ending = is_truncated ? "Step limit reached. " : is_over ? "Finished. " : "";
  return [`${ending}Score ${score}`, h("span", { class: "muted" }, `after ${counted(steps, "move")}`)];
}

export function standing(setup: Setup, position: Position): Child[] {
  return setup.players.length > 1 ? ofGame(setup, position) : ofOne(position);
}

export function lastMove(setup: Setup, { moves, reward, is_over }: Position): string {
  const [action, side] = moves.at(-1) ?? [];
  if (action === undefined) return "";
  const name = `\`${setup.actions[action]}\``;
  if (setup.players.length > 1) return `${setup.players[side ?? 0]?.symbol} played ${name}`;
  if (setup.step_seconds && !is_over) return "";
  return reward === null ? "" : `${name} earned ${reward}`;
}
