"""Times the same commands on two builds of icelab, which take turns.

    python benches/against_release.py OLD_BINARY NEW_BINARY [NAME ...]

It prints the fastest run of each, their ratio, and the median of the rounds' ratios. Above 1, the new
one is slower.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from peers import run

COMMANDS = {
    "ice": "train ice-penguin --set train.episodes=4e6",
    "lake": "train frozen-lake --set env.map=8x8 --set train.episodes=5e5",
    "road": "train road",
    "taxi": "train taxi --set train.episodes=2e6 --set learner.kind=sarsa",
    "tictactoe": "train tictactoe --set train.episodes=2e6",
    "2048": "train 2048 --set train.episodes=3000",
    "2048-threads": "train 2048 --set train.episodes=5000 --threads 2",
    "2048-fast": "train 2048-fast --set train.steps=2e6",
    "connect-four": "train connect-four --set train.episodes=10000",
    "mcts-connect-four": "eval mcts:sims=10000 --env connect-four --episodes 40 --threads 1",
    "mcts-breakthrough": "eval mcts:sims=10000 --env breakthrough --episodes 6 --threads 1",
    "alphabeta": "eval alphabeta:depth=6 --env breakthrough --episodes 8 --threads 1",
    "expectimax": "eval expectimax:depth=3 --env 2048 --episodes 2 --threads 1",
    "eval": "eval random --env cliff:max_steps=1 --episodes 5000000",
    "solve-2048": "solve 2048:size=2x4",
    "solve-maze": "solve ice:map=random,size=2000x2000",
    "solve-breakthrough": "solve breakthrough:size=3x7",
    "traces": "train taxi --set train.episodes=3e5 --set learner.lambda=0.8",
    "double-q": "train cliff --set train.episodes=1e6 --set learner.kind=double-q",
    "sweeping": "train frozen-lake --set train.episodes=1e4 --set learner.kind=prioritized-sweeping",
    "2048-small": "train 2048-small --set train.episodes=5000",
    "breakthrough": "train breakthrough --set train.episodes=2000",
    "fish": "train fish --set train.episodes=2000",
    "mcts-gomoku": "eval mcts:sims=2000 --env gomoku --episodes 4 --threads 1",
    "mcts-ultimate": "eval mcts:sims=5000 --env ultimate --episodes 10 --threads 1",
    "mcts-fish": "eval mcts:sims=5000 --env fish --episodes 6 --threads 1",
    "alphabeta-gomoku": "eval alphabeta:depth=3 --env gomoku --episodes 4 --threads 1",
    "alphabeta-ultimate": "eval alphabeta:depth=6 --env ultimate --episodes 20 --threads 1",
    "alphabeta-fish": "eval alphabeta:depth=6 --env fish --episodes 6 --threads 1",
    "perft": "perft connect-four --depth 10",
    "first-run": "train ice-penguin",
}


def seconds(program: Path, command: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["ICELAB_CACHE"] = cache
        return run([str(program.resolve()), *command.split(), "--json"]).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(COMMANDS)}")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    for name in arguments.names or COMMANDS:
        command = COMMANDS[name]
        rounds = [
            (seconds(arguments.old, command), seconds(arguments.new, command))
            for _ in range(arguments.rounds)
        ]
        median = statistics.median(new / old for old, new in rounds)
        old, new = (min(times) for times in zip(*rounds, strict=True))
        print(f"{name:20} {old:6.2f} s {new:6.2f} s  {new / old:.2f}  {median:.2f}")


if __name__ == "__main__":
    main()
