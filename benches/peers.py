"""Measures icelab beside its peers. The two take turns, since a shared machine's speed drifts.

    pip install -r benches/requirements.txt ./python
    python benches/peers.py [--icelab PATH] [--tdl PATH] [--rejax PYTHON] [--sb3 PYTHON] [NAME ...]

It needs Linux, for the peak memory. The peers of the networks each take an environment of their own:

    python -m venv rejax && rejax/bin/pip install rejax==0.1.3 gymnax==0.0.9
    python -m venv sb3 && sb3/bin/pip install stable-baselines3==2.9.2
"""

import argparse
import csv
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

SECONDS = 10
GAMES = 20_000
GOOD_SCORE = 100_000
SIMULATIONS = 10_000
SEARCHED_GAMES = 10
# Its rate is steady, and the whole budget would take it minutes.
SB3_STEPS = 51_200


@dataclass(frozen=True)
class Measure:
    figure: float
    megabytes: float


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    megabytes: float


def run(command: list[str], text: str = "") -> Finished:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as output:
        Path(folder, "input").write_text(text)
        started = time.perf_counter()
        with Path(folder, "input").open() as given:
            process = subprocess.Popen(command, cwd=folder, stdin=given, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        output.seek(0)
        return Finished(output.read(), seconds, usage.ru_maxrss / 1024)


def train(program: str, preset: str, settings: list[str], *flags: str) -> Finished:
    changes = [word for setting in settings for word in ("--set", setting)]
    return run([program, "train", preset, "--json", *changes, *flags])


def icelab_rate(program: str, preset: str, settings: list[str], threads: int = 1) -> Measure:
    """The whole command: start-up, logging, saving and plotting included."""
    finished = train(program, preset, settings, "--threads", str(threads))
    return Measure(json.loads(finished.output)["steps"] / finished.seconds, finished.megabytes)


def script_rate(name: str, *arguments: object, python: str = sys.executable) -> Measure:
    """What a script here measures of its own loop, without the interpreter's start-up."""
    script = Path(__file__).resolve().with_name(f"{name}.py")
    finished = run([python, str(script), *map(str, arguments)])
    return Measure(float(finished.output), finished.megabytes)


def gymnasium_rate() -> Measure:
    return script_rate("gymnasium_loop", SECONDS)


def mcts_rates(program: str, game: str) -> tuple[Measure, Measure]:
    """Searches of one size from the first position, each with a new tree; ours with start-up."""
    searches = 400
    requests = "".join(
        f'{{"cmd": "new", "seed": {seed}}}\n{{"cmd": "move"}}\n' for seed in range(searches)
    )
    finished = run([program, "engine", game, f"mcts:sims={SIMULATIONS}"], requests)
    ours = Measure(searches * SIMULATIONS / finished.seconds, finished.megabytes)
    return ours, script_rate("openspiel_mcts", game.replace("-", "_"), SIMULATIONS, searches // 25)


def vector_rates(name: str) -> tuple[Measure, Measure]:
    ours, theirs = (script_rate("vector_loop", who, name, 3) for who in ["icelab", "envpool"])
    return ours, theirs


@contextmanager
def on_one_core() -> Iterator[None]:
    """Programs that start meanwhile inherit it."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def network_rates(
    program: str, learner: str, peer: str, python: Path, seed: int
) -> tuple[Measure, Measure]:
    """Both read one config, and neither evaluates."""
    config = Path(__file__).resolve().with_name(f"{learner}.toml")
    steps = SB3_STEPS if peer == "sb3" else tomllib.loads(config.read_text())["train"]["steps"]
    # Resolving the link would leave the virtual environment.
    interpreter = str(python.absolute())
    with on_one_core():
        ours = icelab_rate(program, str(config), [f"seed={seed}"])
        return ours, script_rate(f"{peer}_loop", config, steps, seed, python=interpreter)


def tdl_rate(program: str, *arguments: str) -> Measure:
    """The whole command. It reports a time and a rate for each block of games."""
    finished = run([program, "-n", "4x6patt", *arguments])
    blocks = re.findall(r"^\d+/\d+ (\d+)ms ([\d.]+)ops", finished.output, re.MULTILINE)
    if not blocks:
        sys.exit(f"{program} does not report as TDL2048+ does")
    moves = sum(int(millis) / 1000 * float(rate) for millis, rate in blocks)
    return Measure(moves / finished.seconds, finished.megabytes)


def plain_td_rates(program: str, peer: str, seed: int, threads: int) -> tuple[Measure, Measure]:
    """Plain TD(0) over the same tuples, for the same number of games."""
    # The peer does not evaluate as it trains.
    settings = [f"train.episodes={GAMES}", "eval.episodes=0", f"seed={seed}"]
    parallel = ["-p", str(threads)] if threads > 1 else []
    ours = icelab_rate(program, "2048", settings, threads)
    return ours, tdl_rate(peer, "-t", str(GAMES // 1000), "-s", str(seed), *parallel)


def search_rates(program: str, peer: str, seed: int) -> tuple[Measure, Measure]:
    """Whole commands, over one network that the peer has trained, and with nothing pruned."""
    with tempfile.TemporaryDirectory() as folder:
        weights, imported = f"{folder}/network.w", f"{folder}/run"
        run([peer, "-n", "4x6patt", "-t", "5", "-s", str(seed), "-o", weights])
        run([program, "import", weights, "--out", imported])
        agent = f"expectimax:depth=3,prune=0,value={imported}"
        games = ["--episodes", str(SEARCHED_GAMES), "--threads", "1", "--json"]
        finished = run([program, "eval", agent, *games])
        moves = json.loads(finished.output)["mean_steps"] * SEARCHED_GAMES
        search = ["-i", weights, "-e", f"1x{SEARCHED_GAMES}", "-d", "3p", "-c", "64M"]
        return Measure(moves / finished.seconds, finished.megabytes), tdl_rate(peer, *search)


def icelab_time(program: str, seed: int) -> Measure:
    """Training time until an evaluation of 1,000 games first averages the good score."""
    with tempfile.TemporaryDirectory() as folder:
        settings = ["eval.episodes=1000", "eval.every=2e6", "train.steps=2e7"]
        finished = train(program, "2048-fast", settings, "--seed", str(seed), "--out", folder)
        rows = csv.DictReader(Path(folder, "eval.csv").read_text().splitlines())
        good = (float(row["seconds"]) for row in rows if float(row["mean_return"]) >= GOOD_SCORE)
        return Measure(next(good, math.inf), finished.megabytes)


def tdl_time(program: str, seed: int) -> Measure:
    """Time until 1,000 of its training games, which do not explore, first average that score."""
    recipe = ["-n", "4x6patt", "-a", "1.0", "-l", "0.5", "-t", "200", "-s", str(seed)]
    started = time.perf_counter()
    with subprocess.Popen([program, *recipe], stdout=subprocess.PIPE, text=True) as process:
        means = (re.match(r"local: +avg=(\d+)", line) for line in process.stdout or [])
        is_good = any(mean and int(mean[1]) >= GOOD_SCORE for mean in means)
        seconds = time.perf_counter() - started
        process.kill()
        _, _, usage = os.wait4(process.pid, 0)
    return Measure(seconds if is_good else math.inf, usage.ru_maxrss / 1024)


def report(name: str, rounds: list[tuple[Measure, Measure]]) -> None:
    ratios = [ours.figure / theirs.figure for ours, theirs in rounds]
    each = ", ".join(f"{ratio:.2f}" for ratio in ratios)
    print(f"{name}: {statistics.median(ratios):.2f} times the peer's ({each})")
    unit = "s" if name.endswith("time") else "a second"
    for side, who in enumerate(["icelab", "peer"]):
        figure = statistics.median(pair[side].figure for pair in rounds)
        memory = max(pair[side].megabytes for pair in rounds)
        print(f"  {who:6} {figure:14,.1f} {unit} {memory:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure icelab beside its peers.")
    parser.add_argument("names", nargs="*", help="which benchmarks; default: all that can run")
    parser.add_argument("--icelab", type=Path, default=Path("target/release/icelab"))
    parser.add_argument("--tdl", type=Path, help="a TDL2048+ that is already built")
    parser.add_argument("--rejax", type=Path, help="a Python that has rejax")
    parser.add_argument("--sb3", type=Path, help="a Python that has Stable-Baselines3")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    ours = str(arguments.icelab.resolve())
    # The peer's own constant rates, and enough steps for ten seconds or more.
    tabular = ["learner.alpha=0.1", "learner.gamma=0.99", "exploration.epsilon=0.1"]
    tabular.append("train.steps=6e8")
    lake = [*tabular, "env.map=8x8"]

    benchmarks: dict[str, Callable[[int], tuple[Measure, Measure]]] = {
        "ice": lambda _: (icelab_rate(ours, "ice-penguin", tabular), gymnasium_rate()),
        "lake": lambda _: (icelab_rate(ours, "frozen-lake", lake), gymnasium_rate()),
        "mcts-breakthrough": lambda _: mcts_rates(ours, "breakthrough"),
        "mcts-connect-four": lambda _: mcts_rates(ours, "connect-four"),
        "vector-lake": lambda _: vector_rates("lake"),
        "vector-2048": lambda _: vector_rates("2048"),
    }
    if arguments.tdl:
        peer = str(arguments.tdl.resolve())
        benchmarks |= {
            "2048": lambda seed: plain_td_rates(ours, peer, seed, 1),
            "2048-threads": lambda seed: plain_td_rates(ours, peer, seed, 2),
            "2048-time": lambda seed: (icelab_time(ours, seed), tdl_time(peer, seed)),
            "2048-search": lambda seed: search_rates(ours, peer, seed),
        }
    for learner, library in [("ppo", "rejax"), ("dqn", "rejax"), ("ppo", "sb3")]:
        if python := getattr(arguments, library):
            rates = partial(network_rates, ours, learner, library, python)
            benchmarks[f"{learner}-{library}"] = rates
    for name in arguments.names or benchmarks:
        if name not in benchmarks:
            known = ", ".join(benchmarks)
            parser.error(f"cannot run {name}: choose from {known}, or give --tdl, --rejax or --sb3")
        report(name, [benchmarks[name](seed + 1) for seed in range(arguments.rounds)])


if __name__ == "__main__":
    main()
