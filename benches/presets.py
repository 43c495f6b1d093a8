"""Trains the presets with function approximation on ten seeds, and gives their scores and times.

    python benches/presets.py [--icelab PATH] [PRESET ...]

A time is that of the whole `icelab train`. It needs Linux, for the peak memory.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from peers import run

SEEDS = range(1, 11)
ROAD_OPTIMUM = 537.928
# The least that counts as learned: a mean return, or for the maze minus the steps of its route.
MARKS = {
    "cartpole-ppo": 475,
    "cartpole-dqn": 475,
    "acrobot-ppo": -90,
    "mountain-car": -110,
    "mountain-car-dqn": -120,
    "road-ppo": 0.95 * ROAD_OPTIMUM,
    "road-dqn": 0.95 * ROAD_OPTIMUM,
    "ice-penguin-ppo": -8,
    "ice-penguin-dqn": -8,
}


def score(program: str, preset: str, folder: str) -> float:
    """Exact where the solver reaches, and otherwise the mean of 100 episodes."""
    if not preset.startswith(("road", "ice")):
        evaluation = run([program, "eval", folder, "--episodes", "100", "--json"])
        return float(json.loads(evaluation.output)["mean_return"])
    exact = json.loads(run([program, "inspect", folder, "--json"]).output)["exact"]
    return float(-exact["expected_steps"] if preset.startswith("ice") else exact["expected_return"])


def measure(program: str, preset: str) -> None:
    trainings, scores = [], []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            trainings.append(run([program, "train", preset, "--seed", str(seed), "--out", folder]))
            scores.append(score(program, preset, folder))
    reached = sum(each >= MARKS[preset] for each in scores)
    seconds = [training.seconds for training in trainings]
    print(
        f"{preset:18}{reached:3} reach {MARKS[preset]:.0f};"
        f" scores {min(scores):.1f} to {max(scores):.1f}, median {statistics.median(scores):.1f};"
        f" {statistics.median(seconds):.2f} s, at most {max(seconds):.2f};"
        f" {max(training.megabytes for training in trainings):.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Train presets on ten seeds.")
    parser.add_argument("presets", nargs="*", help=f"any of {', '.join(MARKS)}; default: all")
    parser.add_argument("--icelab", type=Path, default=Path("target/release/icelab"))
    arguments = parser.parse_args()
    for preset in arguments.presets or MARKS:
        measure(str(arguments.icelab.resolve()), preset)


if __name__ == "__main__":
    main()
