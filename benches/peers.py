"""Measures icelab beside its peers. The two take turns, since a shared machine's speed drifts.

    pip install -r benches/requirements.txt
    python benches/peers.py [--icelab PATH] [--tdl PATH] [NAME ...]

It needs Linux, for the peak memory.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SECONDS = 10
GAMES = 20_000


@dataclass(frozen=True)
class Measure:
    steps_per_second: float
    megabytes: float


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    megabytes: float


def run(command: list[str]) -> Finished:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        output.seek(0)
        return Finished(output.read(), seconds, usage.ru_maxrss / 1024)


def icelab(program: str, preset: str, *settings: str) -> Measure:
    """The whole command: start-up, logging, evaluation, saving and plotting included."""
    changes = [word for setting in settings for word in ("--set", setting)]
    finished = run([program, "train", preset, "--json", *changes])
    return Measure(json.loads(finished.output)["steps"] / finished.seconds, finished.megabytes)


def gymnasium() -> Measure:
    """The loop alone, without the interpreter's start-up."""
    script = Path(__file__).resolve().with_name("gymnasium_loop.py")
    finished = run([sys.executable, str(script), str(SECONDS)])
    return Measure(float(finished.output), finished.megabytes)


def tdl(program: str) -> Measure:
    """The whole command. It reports a time and a rate for each thousand games."""
    finished = run([program, "-n", "4x6patt", "-t", str(GAMES // 1000)])
    blocks = re.findall(r"^\d+/\d+ (\d+)ms ([\d.]+)ops", finished.output, re.MULTILINE)
    if len(blocks) != GAMES // 1000:
        sys.exit(f"{program} does not report as TDL2048+ does")
    moves = sum(int(millis) / 1000 * float(rate) for millis, rate in blocks)
    return Measure(moves / finished.seconds, finished.megabytes)


def report(name: str, rounds: list[tuple[Measure, Measure]]) -> None:
    ratios = [ours.steps_per_second / theirs.steps_per_second for ours, theirs in rounds]
    each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
    print(f"{name}: {statistics.median(ratios):.2f} times the peer ({each})")
    for side, who in enumerate(["icelab", "peer"]):
        rate = statistics.median(pair[side].steps_per_second for pair in rounds)
        memory = max(pair[side].megabytes for pair in rounds)
        print(f"  {who:6} {rate:12,.0f} steps/s {memory:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure icelab beside its peers.")
    parser.add_argument("names", nargs="*", help="which benchmarks; default: all that can run")
    parser.add_argument("--icelab", type=Path, default=Path("target/release/icelab"))
    parser.add_argument("--tdl", type=Path, help="a TDL2048+ that is already built")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    ours = str(arguments.icelab.resolve())
    # The peer's own constant rates, and enough steps for ten seconds or more.
    tabular = ["learner.alpha=0.1", "learner.gamma=0.99", "exploration.epsilon=0.1"]
    tabular.append("train.steps=5e8")

    benchmarks: dict[str, Callable[[], tuple[Measure, Measure]]] = {
        "ice": lambda: (icelab(ours, "ice-penguin", *tabular), gymnasium()),
        "lake": lambda: (icelab(ours, "frozen-lake", "env.map=8x8", *tabular), gymnasium()),
    }
    if arguments.tdl:
        peer = str(arguments.tdl.resolve())
        benchmarks["2048"] = lambda: (icelab(ours, "2048", f"train.episodes={GAMES}", "eval.episodes=0"), tdl(peer))
    for name in arguments.names or benchmarks:
        if name not in benchmarks:
            parser.error(f"cannot run {name}: choose from {', '.join(benchmarks)}, or give --tdl")
        report(name, [benchmarks[name]() for _ in range(arguments.rounds)])


if __name__ == "__main__":
    main()
