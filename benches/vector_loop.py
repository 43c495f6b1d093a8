"""Prints the steps a second of 1,024 environments under random actions: icelab's or EnvPool's."""

import sys
import time
from typing import Any

import gymnasium
import numpy as np

ENVIRONMENTS = 1024


def make(who: str, name: str) -> Any:  # noqa: ANN401
    if who == "envpool":
        import envpool

        task = {"lake": "FrozenLake8x8-v1", "2048": "Game2048-v1"}[name]
        return envpool.make_gymnasium(task, num_envs=ENVIRONMENTS, num_threads=1)
    if name == "lake":
        return gymnasium.make_vec("icelab:icelab/FrozenLake-v0", ENVIRONMENTS, map="8x8")
    return gymnasium.make_vec("icelab:icelab/2048-v0", ENVIRONMENTS)


def main(who: str, name: str, seconds: str) -> None:
    envs = make(who, name)
    actions = np.random.default_rng(0).integers(4, size=(997, ENVIRONMENTS), dtype=np.int32)
    envs.reset()
    started, batches = time.perf_counter(), 0
    while time.perf_counter() - started < float(seconds):
        envs.step(actions[batches % len(actions)])
        batches += 1
    print(batches * ENVIRONMENTS / (time.perf_counter() - started))


if __name__ == "__main__":
    main(*sys.argv[1:])
