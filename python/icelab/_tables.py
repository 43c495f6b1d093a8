"""A transition table, from the objects in which Python programs keep one."""

import json
import math
import re
import tempfile
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gymnasium.spaces import Discrete

from ._arrays import is_arrays, nested
from ._notes import TABLE_FOLDER
from ._settings import count, spec

# `P`, the arrays `(P, R)`, or a dict with some of `KEYS`.
Tabular: TypeAlias = Mapping[Any, Any] | list[Any] | tuple[Any, ...]
State: TypeAlias = Hashable
Action: TypeAlias = Hashable

KEYS = ("P", "R", "start", "terminal", "max_steps")
SHAPE = (
    "give P[state][action] = [(probability, next_state, reward, terminated), ...], "
    "or the arrays (P, R)"
)


class Outcome(NamedTuple):
    probability: float
    next: State
    reward: float
    terminated: bool


Moves: TypeAlias = dict[State, dict[Action, list[Outcome]]]


@dataclass
class Table:
    """A finite MDP. `moves` has the states in which an action can be taken."""

    moves: Moves
    start: dict[State, float]
    # Any state, in the form in which the user's own code has them.
    example: object
    # The states that index `P`, with actions or without.
    listed: list[State]
    name: str = "P"
    max_steps: int | None = None
    # What the user has not said is left to the lab, which notes where a default matters.
    has_start: bool = False
    usual_max_steps: int | None = None
    action_space: object = None
    observation_space: object = None
    notes: list[str] = field(default_factory=list)

    def start_by(self, weights: dict[State, float]) -> None:
        self.start = weights
        self.has_start = True

    def states(self) -> list[State]:
        """In the order in which the lab meets them."""
        lists = (outcomes for actions in self.moves.values() for outcomes in actions.values())
        reached = (outcome.next for outcomes in lists for outcome in outcomes)
        return list(dict.fromkeys([*self.moves, *reached]))

    def actions(self) -> list[Action]:
        return list(dict.fromkeys(action for each in self.moves.values() for action in each))

    def _json(self) -> str:
        states = names(self.states())
        actions = names(self.actions())
        table = {
            states[state]: {
                actions[action]: [[p, states[to], r, ended] for p, to, r, ended in outcomes]
                for action, outcomes in choices.items()
            }
            for state, choices in self.moves.items()
        }
        for state in self.start.keys() - self.moves.keys():
            raise ValueError(f"an episode starts in {state!r}, but `P` has no actions there")
        whole: dict[str, object] = {"P": table}
        if self.has_start:
            whole["start"] = [[states[state], chance] for state, chance in self.start.items()]
        if self.usual_max_steps and not self.max_steps:
            whole["max_steps"] = self.usual_max_steps
        return json.dumps(whole)

    @contextmanager
    def in_a_file(self) -> Iterator[str]:
        """A spec that holds within the block, and is short enough for an error to quote."""
        with tempfile.TemporaryDirectory(prefix=TABLE_FOLDER) as folder:
            file = Path(folder, re.sub(r"[^\w-]", "-", self.name) + ".json")
            file.write_text(self._json())
            yield spec("table", {"file": file, "max_steps": self.max_steps})

    def written_out(self) -> str:
        """A spec that needs no file."""
        keys = {"transitions": self._json(), "name": self.name, "max_steps": self.max_steps}
        return spec("table", keys)


def key(value: Any) -> Hashable:  # noqa: ANN401
    """One form for a state or an action, whether NumPy, JSON or plain Python wrote it."""
    if type(value) is int:
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        value = list(value.values())
    if type(value) in (list, tuple):
        return tuple(map(key, value))
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, str) and re.fullmatch(r"0|-?[1-9][0-9]*", value):
        return int(value)
    if not isinstance(value, Hashable):
        raise TypeError(f"{value!r} cannot be a state or an action; use a number, text or a tuple")
    return value


def names(keys: Iterable[Hashable]) -> dict[Hashable, str]:
    """What the lab calls each. Text is quoted where the lab would trim it or read a number."""
    named: dict[Hashable, str] = {}
    taken: set[str] = set()
    for each in keys:
        if isinstance(each, int):
            name = str(int(each))
        elif isinstance(each, str) and not re.fullmatch(r"(?s)|\s.*|.*\s|[-+]?[\d.]+", each):
            name = each
        else:
            name = repr(each)
        while name in taken:
            name += "'"
        taken.add(name)
        named[each] = name
    return named


def is_tabular(thing: object) -> bool:
    return isinstance(thing, Mapping | list | tuple | np.ndarray)


def read(given: Any) -> Table:  # noqa: ANN401
    """Anything that `is_tabular`."""
    if is_arrays(given):
        given = {"P": given[0], "R": given[1]}
    if not _has_keys_beside_p(given):
        given = {"P": given}
    for stranger in given.keys() - KEYS:
        raise ValueError(f"a table has no key {stranger!r}; its keys are {', '.join(KEYS)}")
    table = from_p(nested(given["P"], given["R"]) if "R" in given else given["P"])
    if given.get("terminal") is not None:
        _end_at(table, given["terminal"])
    if given.get("start") is not None:
        table.start_by(_starts(table, given["start"]))
    if given.get("max_steps") is not None:
        table.max_steps = count("max_steps", given["max_steps"])
    return table


def _has_keys_beside_p(given: object) -> bool:
    """A state may be called `P` too, but then every value is some state's actions."""
    if not isinstance(given, Mapping) or "P" not in given:
        return False
    return given.keys() <= set(KEYS) or not all(map(is_tabular, given.values()))


def from_p(given: object) -> Table:
    """Gymnasium's `P`, which starts in its first state."""
    moves: Moves = {}
    example = None
    for state, action, outcomes, path in _entries(given):
        choices = moves.setdefault(key(state), {})
        members = _members(outcomes, path)
        if not members:
            continue
        if key(action) in choices:
            raise ValueError(f"{path} is given twice; write each state and action in one way")
        choices[key(action)] = [_outcome(each, f"{path}[{index}]") for index, each in members]
        # It is text only if all are, since JSON turns numbers into text.
        if example is None or isinstance(example, str):
            example = members[0][1][1]
    states = list(moves)
    moves = {state: choices for state, choices in moves.items() if choices}
    if not moves:
        raise ValueError(f"`P` is empty; {SHAPE}")
    table = Table(moves, {next(iter(moves)): 1.0}, example, states)
    _terminate(table, set(states) - moves.keys())
    return table


def _entries(given: object) -> Iterator[tuple[Any, Any, Any, str]]:
    """Each state and action, its outcomes, and where they are."""
    for state, value in _members(given, "P"):
        path = f"P[{state!r}]"
        # A state without actions is still a state.
        members = _members(value, path) or [(None, [])]
        is_outcomes = not isinstance(value, Mapping) and _is_outcome(members[0][1])
        if is_outcomes and isinstance(state, tuple) and len(state) == 2:
            yield state[0], state[1], value, path
            continue
        for action, outcomes in members:
            is_lone = isinstance(value, Mapping) and _is_outcome(outcomes) and len(outcomes) == 4
            yield state, action, [outcomes] if is_lone else outcomes, f"{path}[{action!r}]"


def _members(given: object, path: str) -> list[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        return list(given.items())
    if isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim > 0):
        return list(enumerate(given))
    raise ValueError(f"{path} is {given!r:.60}; {SHAPE}")


def _is_outcome(given: Any) -> bool:  # noqa: ANN401
    is_row = isinstance(given, list | tuple | np.ndarray) and len(given) in (3, 4)
    return is_row and not is_tabular(given[0])


def _outcome(given: Any, path: str) -> Outcome:  # noqa: ANN401
    # Three fields that end in a bool have left out the probability, not the flag.
    if not _is_outcome(given) or (len(given) == 3 and isinstance(given[2], bool | np.bool_)):
        raise ValueError(f"{path} is {given!r:.60}; {SHAPE}")
    terminated = given[3] if len(given) == 4 else False
    if terminated not in (True, False, None):
        raise ValueError(f"{path} has {terminated!r} for `terminated`; give True or False")
    return Outcome(
        _number(given[0], path), key(given[1]), _number(given[2], path), bool(terminated)
    )


def _number(value: Any, path: str) -> float:  # noqa: ANN401
    try:
        number = float(Fraction(value) if isinstance(value, str) else value)
    except (TypeError, ValueError, ZeroDivisionError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{path} holds {value!r}; give a finite number")
    return number


def _terminate(table: Table, states: set[State]) -> None:
    for choices in table.moves.values():
        for outcomes in choices.values():
            for index, outcome in enumerate(outcomes):
                if outcome.next in states:
                    outcomes[index] = outcome._replace(terminated=True)


def _end_at(table: Table, given: object) -> None:
    many = given if isinstance(given, list | set | frozenset | range | np.ndarray) else [given]
    states = {key(state) for state in many}
    for state in states.difference(table.states()):
        raise ValueError(f"`terminal` has {state!r}, which is no state of `P`")
    _terminate(table, states)


def _starts(table: Table, given: Any) -> dict[State, float]:  # noqa: ANN401
    """A distribution; or as in a file, a state, a list of them, or [state, weight] pairs."""
    has_chances = isinstance(given, list) and any(isinstance(item, float) for item in given)
    if has_chances or isinstance(given, Mapping | np.ndarray):
        return distribution(table, given, "`start`")
    start: dict[State, float] = {}
    for item in given if isinstance(given, list) else [given]:
        state = key(item)
        weight = 1.0
        if state not in table.moves and isinstance(item, list | tuple) and len(item) == 2:
            state = key(item[0])
            weight = _number(item[1], "`start`")
        if state in start:
            raise ValueError(f"`start` has {state!r} twice; for chances, give an array or a dict")
        start[state] = weight
    return start


def distribution(table: Table, given: Any, path: str, space: object = None) -> dict[State, float]:  # noqa: ANN401
    """The states that have a chance, from a dict or from an array that the states index."""
    pairs: Iterable[tuple[Any, Any]]
    if isinstance(given, Mapping):
        pairs = given.items()
    elif np.ndim(given) != 1:
        pairs = np.ndenumerate(given)
    elif all(isinstance(state, int) for state in table.moves):
        is_offset = isinstance(space, Discrete) and space.n == len(given)
        pairs = enumerate(given, int(getattr(space, "start", 0)) if is_offset else 0)
    elif len(given) == len(table.listed):
        pairs = zip(table.listed, given, strict=True)
    else:
        raise ValueError(f"{path} does not fit the states of `P`; give a dict of their chances")
    return {key(state): _number(chance, path) for state, chance in pairs if chance != 0}
