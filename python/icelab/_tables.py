"""Any way of naming an environment as a spec, a Gymnasium environment's table among them."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import gymnasium
import numpy as np
import pettingzoo
from pettingzoo import AECEnv

from ._episode import Episode
from ._settings import Pathlike, name_of, spec

Environment: TypeAlias = Pathlike | gymnasium.Env[Any, Any] | AECEnv[Any, Any, Any]

# For an environment that has no limit of its own.
MAX_STEPS = 1000


@contextmanager
def as_spec(env: Environment) -> Iterator[str]:
    """The spec holds only within the block, since a table goes by way of a file."""
    if isinstance(env, str) and env in gymnasium.registry:
        env = gymnasium.make(env)
    elif isinstance(env, str) and env.startswith("icelab/") and env in pettingzoo.aec_registry:
        env = pettingzoo.make("aec", env)
    inner = getattr(env, "unwrapped", None)
    if isinstance(inner, Episode):
        limit = _limit(env)
        yield inner._spec if limit is None else inner._spec_within(limit)
    elif isinstance(env, gymnasium.Env):
        with tempfile.TemporaryDirectory() as folder:
            name = env.spec.id if env.spec else type(inner).__name__
            file = Path(folder, re.sub(r"[^\w-]", "-", name) + ".json")
            file.write_text(json.dumps(_table(env), default=_plain))
            yield spec("table", {"file": file, "max_steps": _limit(env) or MAX_STEPS})
    else:
        yield name_of(env, "an environment")


def _limit(env: object) -> int | None:
    limits = []
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, gymnasium.wrappers.TimeLimit):
            limits.append(env._max_episode_steps)
        env = env.env
    return min(limits, default=None)


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"the table holds {value!r}; it may hold only numbers and bools")


def _table(env: gymnasium.Env[Any, Any]) -> dict[str, Any]:
    inner = env.unwrapped
    table = getattr(inner, "P", None)
    if table is None:
        raise TypeError(
            f"{inner} has no transition table `P`, which icelab needs to know its rules"
        )
    chances = getattr(inner, "initial_state_distrib", None)
    if chances is None:
        start = [_only_start(inner)]
    else:
        start = [[state, chance] for state, chance in enumerate(chances) if chance > 0]
    return {"start": start, "P": _by_text(table, depth=2)}


def _by_text(table: object, depth: int) -> object:
    """JSON takes no NumPy number for a key."""
    if depth > 0 and isinstance(table, Mapping):
        return {str(key): _by_text(value, depth - 1) for key, value in table.items()}
    if depth > 0 and isinstance(table, list | tuple):
        return [_by_text(value, depth - 1) for value in table]
    return table


def _only_start(env: gymnasium.Env[Any, Any]) -> object:
    starts = {int(env.reset(seed=seed)[0]) for seed in range(100)}
    if len(starts) > 1:
        raise ValueError(
            f"{env} starts at random; give it `initial_state_distrib`, the chance of each state"
        )
    return starts.pop()
