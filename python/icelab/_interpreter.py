"""A transition table's own states and actions, where the lab numbers them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, Space
from numpy.typing import NDArray

from ._tables import Table, key
from ._views import Features, Mask


class Listed(Space[Any]):
    """The `n` `states` of a table that has no space of its own, where they are not whole numbers."""

    def __init__(self, states: list[Any]) -> None:
        super().__init__()
        self.states = states
        self.n = len(states)

    def __repr__(self) -> str:
        return f"Listed({self.states!r:.100})"

    def contains(self, x: object) -> bool:
        return key(x) in map(key, self.states)

    def sample(self, mask: object = None, probability: object = None) -> object:
        return self.states[self.np_random.integers(self.n)]


class Interpreter:
    """The `View` of a table."""

    def __init__(self, table: Table) -> None:
        self._example = table.example
        self._states = _numbered_states(table)
        self._state_numbers = {state: number for number, state in self._states.items()}
        self._labs_actions = self._actions = _in_the_labs_order(table.actions())
        self._numbers = {action: number for number, action in enumerate(self._actions)}
        count = len(self._actions)
        if all(isinstance(action, int) for action in self._actions):
            self._actions = _action_range(self._actions, table.action_space)
            self.action_space: Discrete[Any] = Discrete(len(self._actions), start=self._actions[0])
        else:
            # Actions with names can also be given by their place in the mask.
            self._numbers = {number: number for number in range(count)} | self._numbers
            self.action_space = Discrete(count)
        # Where each action is in the lab's mask. One that `P` never has is past its end.
        self._mask_places = np.array([self._numbers.get(action, count) for action in self._actions])
        self.observation_space = self._space(table)

    def _space(self, table: Table) -> Space[Any]:
        if isinstance(table.observation_space, Space):
            return table.observation_space
        states: list[Any] = [self._in_its_own_form(state) for state in self._states.values()]
        if not all(isinstance(state, int) for state in states):
            return Listed(states)
        lowest = min(0, *states)
        return Discrete(max(states) - lowest + 1, start=lowest)

    def observation(self, features: Features) -> object:
        return self._in_its_own_form(self._states[int(features[0])])

    def features(self, observation: object) -> list[float]:
        number = self._state_numbers.get(key(observation))
        if number is None:
            raise ValueError(
                f"{observation!r:.100} is no state of the table; its states are such as "
                f"{self._in_its_own_form(next(iter(self._state_numbers)))!r:.100}"
            )
        return [number]

    def mask(self, labs: Mask) -> Mask:
        own: Mask = np.append(labs, np.int8(0))[self._mask_places]
        return own

    def in_the_labs_order(self, by_action: NDArray[Any]) -> NDArray[Any]:
        return by_action[np.argsort(self._mask_places)[: len(self._labs_actions)]]

    def action(self, number: int) -> object:
        return self._labs_actions[number]

    def number(self, answer: object, who: str) -> int:
        action = key(answer)
        if action not in self._numbers:
            kind = ValueError if isinstance(action, int) else TypeError
            known = [each for each in self._actions if each in self._numbers]
            raise kind(f"`{who}` returned {answer!r}, but the actions are {known!r:.200}")
        return self._numbers[action]

    def _in_its_own_form(self, state: Any) -> object:  # noqa: ANN401
        example = self._example
        # A terminal state, such as "goal", need not have the form of the rest.
        if isinstance(example, np.ndarray) and not isinstance(state, str):
            return np.array(state, example.dtype)
        if isinstance(example, Mapping) and isinstance(state, tuple):
            return dict(zip(example, state, strict=True))
        if isinstance(example, list) and isinstance(state, tuple):
            return list(state)
        if isinstance(example, str) and isinstance(state, int):
            return str(state)
        return state


def _numbered_states(table: Table) -> dict[int, Any]:
    """By the number that the lab shows for each."""
    states = _in_the_labs_order(table.states())
    limit = 2**31 - 1 - len(states)
    numbered = {each: each for each in states if isinstance(each, int) and 0 <= each < limit}
    if not all(state in numbered for state in table.moves):
        return dict(enumerate(states))
    # States keep their own numbers, and ends such as -1 or "goal" come after them.
    ends = [state for state in states if state not in numbered]
    return numbered | dict(enumerate(ends, max(numbered) + 1))


def _in_the_labs_order(keys: list[Any]) -> list[Any]:
    return sorted(keys) if all(isinstance(each, int) for each in keys) else keys


def _action_range(actions: list[Any], space: object) -> list[int]:
    """The actions that a mask has a place for: as in Gymnasium, from the space's `start`."""
    if isinstance(space, Discrete) and all(action in space for action in actions):
        return list(range(space.start, space.start + space.n))
    return list(range(min(0, *actions), max(actions) + 1))
