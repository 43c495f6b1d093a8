"""The lab's agents, in a loop of your own."""

import os
import re
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
from pettingzoo import AECEnv

from . import _native
from ._env import Env
from ._extensions import EvaluationFunction, Extensions
from ._game import GameEnv
from ._settings import Named, Pathlike, name_of
from ._views import SpaceView


class Agent(Named):
    """A run, or a built-in agent such as `optimal` or `mcts:sims=500`.

    `value` is an evaluation function for `alphabeta` or `expectimax`, from an observation to a
    number: the return still to come, or in a game how well the side to move stands.
    """

    def __init__(self, agent: Pathlike, *, value: EvaluationFunction | None = None) -> None:
        if value is not None and not callable(value):
            raise TypeError(
                f"`value` is {value!r}; give a function from an observation to a number"
            )
        self._name = name_of(agent, "an agent")
        self._value = value
        self._needs_function = value is not None
        self._lock = threading.Lock()
        self._advisers: dict[tuple[int, str], _native.Adviser] = {}

    def __repr__(self) -> str:
        value = f", value={self._value_name()}" if self._needs_function else ""
        return f"Agent({self._name!r}{value})"

    def __reduce__(self) -> tuple[Callable[[str], "Agent"], tuple[str]]:
        return partial(Agent, value=self._value), (self._name,)

    def _value_name(self) -> str:
        """One that a spec can hold without quotes."""
        name = getattr(self._value, "__name__", type(self._value).__name__)
        return re.sub(r"\W", "", name)

    def _spec_with(self, value_name: str) -> str:
        return f"{self._name}{',' if ':' in self._name else ':'}value={value_name}"

    def act(self, env: gymnasium.Env[Any, Any] | AECEnv[Any, Any, Any]) -> int:
        """The action that it would take now. It follows one episode at a time."""
        inner = getattr(env, "unwrapped", None)
        if not isinstance(inner, Env | GameEnv):
            kind = type(inner or env).__name__
            raise TypeError(f"an agent acts in an icelab.Env or GameEnv, and this is a {kind}")
        # An adviser lives on a thread, which a forked process does not inherit.
        key = (os.getpid(), inner._spec)
        with self._lock:
            # One whose evaluation function has failed refuses for good, so it is not put back.
            adviser = self._advisers.pop(key, None) or self._adviser(inner)
            if self._value is None:
                self._advisers[key] = adviser
            action = adviser.choose(inner._session)
            self._advisers[key] = adviser
            return action

    def _adviser(self, env: Env | GameEnv) -> _native.Adviser:
        name = self._name
        with Extensions() as extensions:
            extensions.add_runs([name])
            if self._value is not None:
                view = SpaceView(*env._spaces())
                extensions.add_evaluation_function(self._value_name(), self._value, lambda: view)
                name = self._spec_with(self._value_name())
            return _native.Adviser(name, env._spec, extensions)
