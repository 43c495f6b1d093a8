"""Someone else's environment, under any wrappers: its layers, and a copy to try things on."""

import copy
import inspect
import io
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np
from gymnasium import wrappers

# These change no step, but would record, show or complain of those of a copy.
_ONLOOKERS = (
    wrappers.HumanRendering,
    wrappers.PassiveEnvChecker,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
)
# What `gymnasium.make` adds, and what only counts.
PLAIN = (
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.TimeLimit,
)


def layers(env: Any) -> list[Any]:  # noqa: ANN401
    """The outermost first."""
    found = [env]
    while getattr(found[-1], "unwrapped", found[-1]) is not found[-1] and hasattr(found[-1], "env"):
        found.append(found[-1].env)
    return found


def holder_of_p(env: object) -> Any:  # noqa: ANN401
    """The outermost layer that has a transition table, if any has."""
    return next((layer for layer in layers(env) if getattr(layer, "P", None) is not None), None)


def time_limit(env: object) -> int | None:
    limits = (getattr(layer, "_max_episode_steps", None) for layer in layers(env))
    return min((limit for limit in limits if isinstance(limit, int)), default=None)


def twin(env: object, uncopied: list[str] | None = None) -> Any:  # noqa: ANN401
    """A copy that shows nothing. It goes without what cannot be copied: files, locks, windows.

    The names of those are added to `uncopied`.
    """
    copies: dict[int, Any] = {}
    made = None
    for layer in reversed(layers(env)):
        if not isinstance(layer, _ONLOOKERS):
            for name, value in getattr(layer, "__dict__", {}).items():
                try:
                    copy.deepcopy(value, copies)
                except Exception:  # noqa: BLE001
                    copies[id(value)] = None
                    if uncopied is not None:
                        uncopied.append(name)
            made = copy.deepcopy(layer, copies)
            if "render_mode" in getattr(made, "__dict__", {}):
                made.render_mode = None
        copies[id(layer)] = made
    return made


@contextmanager
def in_private() -> Iterator[None]:
    """Seeds the global generators and puts them back, and hides what is printed."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def reset(env: Any, seed: int) -> object:  # noqa: ANN401
    """The first observation, by Gymnasium's interface or by Gym's older one."""
    takes = inspect.signature(layers(env)[-1].reset).parameters.values()
    is_seeded = any(each.name == "seed" or each.kind == each.VAR_KEYWORD for each in takes)
    result = env.reset(seed=seed) if is_seeded else env.reset()
    has_info = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Mapping)
    return result[0] if has_info else result


def step(env: Any, action: object) -> tuple[object, float, bool, bool]:  # noqa: ANN401
    """The observation, the reward, and whether it terminated and whether it was truncated."""
    observation, reward, *ends, info = env.step(action)
    if len(ends) == 1:
        is_truncated = bool(info and info.get("TimeLimit.truncated"))
        ends = [ends[0] and not is_truncated, is_truncated]
    return observation, float(reward), bool(ends[0]), bool(ends[1])
