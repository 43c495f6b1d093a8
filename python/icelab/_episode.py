"""What the Gymnasium, vector and PettingZoo environments share."""

import operator
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from . import _native
from ._settings import Named, Pathlike, name_of, spec

Observation: TypeAlias = int | NDArray[np.int32]
Picture: TypeAlias = str | NDArray[np.uint8]

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 4


class Episode:
    """An environment of the lab's catalog."""

    render_mode: str | None

    def _open(
        self,
        env: Pathlike,
        options: Mapping[str, Any],
        opponent: Pathlike | Named | None,
        render_mode: str | None,
        players: int,
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(f"render_mode is {render_mode!r}; use one of {RENDER_MODES}")
        self.render_mode = render_mode
        self._spec = spec(env, options)
        rival = None if opponent is None else name_of(opponent, "an opponent")
        self._session = _native.Session(self._spec, rival)
        if self._session.players > players:
            raise ValueError(f"{env} is a game: give it an opponent=, or use icelab.GameEnv")
        if self._session.players < players:
            raise ValueError(f"{env} is for one player: use icelab.Env")
        self.action_names: list[str] = self._session.action_names

    def _spec_within(self, limit: int) -> str:
        """As under Gymnasium's TimeLimit, which can only shorten an episode."""
        if limit >= self._session.step_limit:
            return self._spec
        return spec(re.sub(r"(?<=[:,])max_steps=[^,]*", "", self._spec), {"max_steps": limit})

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Discrete[Any]]:
        """Those of an observation and of an action."""
        highest, actions = self._session.highest, spaces.Discrete(len(self.action_names))
        if highest.ndim == 0:
            return spaces.Discrete(int(highest) + 1), actions
        if highest.ndim == 1:
            return spaces.MultiDiscrete(highest + 1, dtype=np.int32), actions
        return spaces.Box(0, highest, dtype=np.int32), actions

    def _play(self, action: Any) -> tuple[float, bool, bool]:  # noqa: ANN401
        try:
            return self._session.step(operator.index(action))
        except (TypeError, OverflowError):
            last = len(self.action_names) - 1
            raise TypeError(f"{action!r} is no action; give a number from 0 to {last}") from None

    def _picture(self) -> Picture | None:
        if self.render_mode in (None, "human"):
            self._show()
            return None
        return self._session.render(self.render_mode == "rgb_array")

    def _show(self) -> None:
        if self.render_mode == "human":
            print(self._session.render(False))


def next_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
