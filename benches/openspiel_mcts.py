"""Prints the simulations a second of OpenSpiel's C++ MCTS, from a game's first position."""

import sys
import time

import pyspiel


def main(name: str, simulations: str, searches: str) -> None:
    game = pyspiel.load_game(name)
    started = time.perf_counter()
    for seed in range(int(searches)):
        playouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(game, playouts, 1.4, int(simulations), 512, True, seed, False)
        bot.step(game.new_initial_state())
    print(int(simulations) * int(searches) / (time.perf_counter() - started))


if __name__ == "__main__":
    main(*sys.argv[1:])
