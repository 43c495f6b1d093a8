"""The lab's agents, in a loop of your own."""

from typing import Any

import gymnasium
from pettingzoo import AECEnv

from . import _native
from ._env import Env
from ._game import GameEnv
from ._settings import Pathlike, name_of


class Agent:
    """A run, or a built-in agent such as `optimal` or `mcts:sims=500`."""

    def __init__(self, agent: Pathlike) -> None:
        self._name = name_of(agent, "an agent")
        self._advisers: dict[str, _native.Adviser] = {}

    def __repr__(self) -> str:
        return f"Agent({self._name!r})"

    def __reduce__(self) -> tuple[type["Agent"], tuple[str]]:
        return Agent, (self._name,)

    def act(self, env: gymnasium.Env[Any, Any] | AECEnv[Any, Any, Any]) -> int:
        """The action that it would take now. It follows one episode at a time."""
        inner = getattr(env, "unwrapped", None)
        if not isinstance(inner, Env | GameEnv):
            raise TypeError(f"{env!r} is not an icelab.Env or GameEnv; give the environment itself")
        if inner._spec not in self._advisers:
            self._advisers[inner._spec] = _native.Adviser(self._name, inner._spec)
        return self._advisers[inner._spec].choose(inner._session)
