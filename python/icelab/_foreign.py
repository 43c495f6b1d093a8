"""The table of an environment that is not the lab's, and functions that were written for it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from . import _check, _tables, _wrapped
from ._tables import State, Table, Tabular, key


class HasTable(Protocol):
    @property
    def P(self) -> object: ...


Foreign: TypeAlias = gymnasium.Env[Any, Any] | HasTable | Tabular
# From an observation and a mask of the legal actions, to an action.
Function: TypeAlias = Callable[[Any, NDArray[np.int8]], Any]

# For an environment that has no limit of its own.
MAX_STEPS = 1000
DISTRIBUTIONS = ("initial_state_distrib", "isd")
RESETS = 100


def table_of(env: Any) -> Table | None:  # noqa: ANN401
    """None if it is neither a table nor an environment."""
    if _tables.is_tabular(env):
        return _tables.read(env)
    layers = _wrapped.layers(env)
    holder = _wrapped.holder_of_p(env)
    if holder is None:
        if isinstance(env, gymnasium.Env):
            raise TypeError(
                f"{layers[-1]} has no transition table `P`, which icelab needs to know its rules"
            )
        return None
    table = _tables.from_p(holder.P)
    table.name = getattr(getattr(env, "spec", None), "id", type(layers[-1]).__name__)
    table.max_steps = _wrapped.time_limit(env)
    table.usual_max_steps = MAX_STEPS
    table.action_space = getattr(holder, "action_space", None)
    _find_start(table, layers, holder)
    if difference := _check.against_table(env, table):
        table.notes.append(
            f"{table.name} does not step as its table `P` says: {difference}. "
            "icelab plays `P`, so its results may not hold for the environment"
        )
    return table


def _find_start(table: Table, layers: list[Any], holder: object) -> None:
    """By a distribution, or else by `reset`. With neither, it stays at the first state."""
    space = getattr(holder, "observation_space", None)
    for layer in layers:
        # A wrapper with other states than those of `P` has no say in where that starts.
        if getattr(layer, "observation_space", None) != space:
            continue
        for name in DISTRIBUTIONS:
            if (chances := getattr(layer, name, None)) is not None:
                table.start_by(_tables.distribution(table, chances, f"`{name}`", space))
                _first_states(table, holder, 1)
                return
    starts = _first_states(table, holder, RESETS)
    if len(starts) > 1:
        raise ValueError(
            f"{holder} starts at random; give it `initial_state_distrib`, the chance of each state"
        )
    if starts:
        table.start_by({starts.pop(): 1.0})
    else:
        table.notes.append(
            f"{table.name} has no `initial_state_distrib`, and its `reset` gave no state, "
            "so it starts in the first state of `P`"
        )


def _first_states(table: Table, env: object, resets: int) -> set[State]:
    """What `reset` gives, if anything. That also shows the table what form a state has."""
    # The environment itself is reset only if a copy of it cannot be.
    for make in (_wrapped.twin, lambda env: env):
        with suppress(Exception), _wrapped.in_private():
            tried = make(env)
            seen = [key(first := _wrapped.reset(tried, seed)) for seed in range(resets)]
            if first is not None and not isinstance(first, str):
                table.example = first
            return set(seen) - {None}
    return set()


class Interpreter:
    """Lets functions see states and name actions as the table does, where the lab numbers them."""

    def __init__(self, table: Table) -> None:
        self._example = table.example
        self._states: dict[Any, Any] = dict(enumerate(_in_the_labs_order(table.states())))
        numbers = range(2**31 - 1 - len(self._states))
        if all(isinstance(state, int) and int(state) in numbers for state in table.moves):
            # The lab shows such states by their own numbers.
            self._states = {number: number for number in table.moves}
        self._actions = _in_the_labs_order(table.actions())
        self._numbers = {action: number for number, action in enumerate(self._actions)}
        count = len(self._actions)
        if all(isinstance(action, int) for action in self._actions):
            self._actions = _action_range(self._actions, table.action_space)
        else:
            # Actions with names can also be given by their place in the mask.
            self._numbers = {number: number for number in range(count)} | self._numbers
        # Where each action is in the lab's mask. One that `P` never has is past its end.
        self._mask_places = [self._numbers.get(action, count) for action in self._actions]

    def wrap(self, name: str, function: Function) -> Function:
        def wrapped(number: int, mask: NDArray[np.int8]) -> int:
            own_mask = np.append(mask, np.int8(0))[self._mask_places]
            answer = function(self._observation(self._states[number]), own_mask)
            action = key(answer)
            if action not in self._numbers:
                kind = ValueError if isinstance(action, int) else TypeError
                known = [each for each in self._actions if each in self._numbers]
                raise kind(f"`{name}` returned {answer!r}, but the actions are {known!r:.200}")
            return self._numbers[action]

        return wrapped

    def _observation(self, state: Any) -> object:  # noqa: ANN401
        example = self._example
        if isinstance(example, np.ndarray):
            return np.array(state, example.dtype)
        if isinstance(example, Mapping):
            return dict(zip(example, state, strict=True))
        if isinstance(example, list) and isinstance(state, tuple):
            return list(state)
        if isinstance(example, str) and isinstance(state, int):
            return str(state)
        return state


def _in_the_labs_order(keys: list[Any]) -> list[Any]:
    return sorted(keys) if all(isinstance(each, int) for each in keys) else keys


def _action_range(actions: list[Any], space: object) -> list[int]:
    """The actions that a mask has a place for: as in Gymnasium, from the space's `start`."""
    if isinstance(space, Discrete) and all(action in space for action in actions):
        return list(range(space.start, space.start + space.n))
    return list(range(min(0, *actions), max(actions) + 1))
