"""The table of an environment that is not the lab's."""

from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import gymnasium

from . import _check, _tables, _wrapped
from ._tables import State, Table, Tabular, key


class HasTable(Protocol):
    @property
    def P(self) -> object: ...


Foreign: TypeAlias = gymnasium.Env[Any, Any] | HasTable | Tabular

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
    table.observation_space = getattr(holder, "observation_space", None)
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
