"""The lab's agents, in a loop of your own."""

import os
import threading
from typing import Any

import gymnasium
from pettingzoo import AECEnv

from . import _native
from ._env import Env
from ._game import GameEnv
from ._settings import Named, Pathlike, name_of


class Agent(Named):
    """A run, or a built-in agent such as `optimal` or `mcts:sims=500`."""

    def __init__(self, agent: Pathlike) -> None:
        self._name = name_of(agent, "an agent")
        self._lock = threading.Lock()
        self._advisers: dict[tuple[int, str], _native.Adviser] = {}

    def __repr__(self) -> str:
        return f"Agent({self._name!r})"

    def __reduce__(self) -> tuple[type["Agent"], tuple[str]]:
        return Agent, (self._name,)

    def act(self, env: gymnasium.Env[Any, Any] | AECEnv[Any, Any, Any]) -> int:
        """The action that it would take now. It follows one episode at a time."""
        inner = getattr(env, "unwrapped", None)
        if not isinstance(inner, Env | GameEnv):
            kind = type(inner or env).__name__
            raise TypeError(f"an agent acts in an icelab.Env or GameEnv, and this is a {kind}")
        # An adviser lives on a thread, which a forked process does not inherit.
        key = (os.getpid(), inner._spec)
        with self._lock:
            if key not in self._advisers:
                self._advisers[key] = _native.Adviser(self._name, inner._spec)
            return self._advisers[key].choose(inner._session)
