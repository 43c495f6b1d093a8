"""An environment as the user's code sees it. The lab has rows of numbers, and actions from 0."""

import operator
from collections.abc import Callable
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from gymnasium.spaces import Discrete, Space
from numpy.typing import NDArray

from . import _spaces

Features: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.int8]
# From an observation and a mask of the legal actions, to an action.
Function: TypeAlias = Callable[[Any, Mask], Any]


class View(Protocol):
    @property
    def observation_space(self) -> Space[Any]: ...

    @property
    def action_space(self) -> Discrete[Any]: ...

    def observation(self, features: Features) -> object: ...

    def features(self, observation: object) -> list[float]: ...

    def mask(self, labs: Mask) -> Mask: ...

    def in_the_labs_order(self, by_action: NDArray[Any]) -> NDArray[Any]:
        """From an array that is laid out as `mask` is."""

    def action(self, number: int) -> object: ...

    def number(self, answer: object, who: str) -> int:
        """Of the action that `who` returned."""


class SpaceView:
    """Observations and actions as members of their spaces."""

    def __init__(self, observation_space: Space[Any], action_space: Discrete[Any]) -> None:
        self.observation_space = observation_space
        self.action_space = action_space
        self._actions = range(action_space.start, action_space.start + action_space.n)

    @classmethod
    def of_the_lab(cls, form: _spaces.Form, action_count: int) -> Self:
        """As in `icelab.Env`."""
        return cls(_spaces.of_the_lab(form), Discrete(action_count))

    def observation(self, features: Features) -> object:
        return _spaces.unflatten(self.observation_space, features)

    def features(self, observation: object) -> list[float]:
        try:
            return _spaces.flatten(self.observation_space, observation)
        except (TypeError, ValueError, LookupError):
            raise ValueError(
                f"the observation {observation!r:.100} does not have the form of the environment's "
                f"observation space, {self.observation_space!r:.200}"
            ) from None

    def mask(self, labs: Mask) -> Mask:
        return labs

    def in_the_labs_order(self, by_action: NDArray[Any]) -> NDArray[Any]:
        return by_action

    def action(self, number: int) -> int:
        return self._actions[number]

    def number(self, answer: Any, who: str) -> int:  # noqa: ANN401
        try:
            return self._actions.index(operator.index(answer))
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(
                f"`{who}` returned {answer!r:.100}, but an action is a whole number "
                f"from {self._actions[0]} to {self._actions[-1]}"
            ) from None


def checked_mask(view: View, given: object, what: str) -> NDArray[np.bool_]:
    """Someone's mask, in the lab's order."""
    mask = np.asarray(given)
    count = view.action_space.n
    if mask.shape != (count,) or not ((mask == 0) | (mask == 1)).all():
        raise ValueError(f"{what} is {given!r:.100}; give a 1 or a 0 for each of {count} actions")
    return view.in_the_labs_order(mask.astype(np.bool_))
