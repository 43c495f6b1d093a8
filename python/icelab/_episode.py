"""What the Gymnasium, vector and PettingZoo environments share."""

import dataclasses
import operator
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from . import _native
from ._foreign import Foreign, table_of
from ._notes import warn
from ._settings import Named, Pathlike, count, name_of, spec
from ._spaces import of_the_lab

Observation: TypeAlias = int | NDArray[np.int32] | NDArray[np.float32]
Picture: TypeAlias = str | NDArray[np.uint8]

RENDER_MODES = ["ansi", "rgb_array", "human"]
RENDER_FPS = 4


class Episode:
    """An environment of the lab's catalog."""

    render_mode: str | None
    metadata: dict[str, Any]

    def _open(
        self,
        env: Pathlike | Foreign,
        options: Mapping[str, Any],
        opponent: Pathlike | Named | None,
        render_mode: str | None,
        players: int,
        max_episode_steps: int | None = None,
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(f"render_mode is {render_mode!r}; use one of {RENDER_MODES}")
        self.render_mode = render_mode
        self._spec, notes = _lasting_spec(env, options)
        self._opponent = None if opponent is None else name_of(opponent, "an opponent")
        self._session = _native.Session(self._spec, self._opponent)
        name = self._session.name.split(":")[0]
        if self._session.players > players:
            raise ValueError(f"{name} is a game: give it an opponent=, or use icelab.GameEnv")
        if self._session.players < players:
            raise ValueError(f"{name} is for one player: use icelab.Env")
        warn(self._session.notes if notes is None else notes)
        self.action_names: list[str] = self._session.action_names
        if step_time := self._session.step_time:
            self.metadata = {**self.metadata, "render_fps": round(1 / step_time)}
        shortened = self._spec_within(limit_of("max_episode_steps", max_episode_steps))
        if shortened != self._spec:
            self._spec = shortened
            self._session = _native.Session(self._spec, self._opponent)

    def _spec_within(self, limit: int | None) -> str:
        """As under Gymnasium's TimeLimit, which can only shorten an episode."""
        own = self._session.step_limit
        if limit is not None and limit > own:
            warn([f"a time limit of {limit} steps has no effect, since `max_steps` is {own}"])
        if limit is None or limit >= own:
            return self._spec
        return spec(re.sub(r"(?<=[:,])max_steps=[^,]*", "", self._spec), {"max_steps": limit})

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Discrete[Any]]:
        """Those of an observation and of an action."""
        return of_the_lab(self._session.form), spaces.Discrete(len(self.action_names))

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


class Limited(Episode):
    """Tells Gymnasium of its step limit. In the registry, that would cap `max_steps`."""

    _made_by: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        return self._made_by

    @spec.setter
    def spec(self, given: EnvSpec | None) -> None:
        limit = self._session.step_limit
        self._made_by = given and dataclasses.replace(given, max_episode_steps=limit)


def _lasting_spec(
    env: Pathlike | Foreign, options: Mapping[str, Any]
) -> tuple[str, list[str] | None]:
    """With a table's notes."""
    table = table_of(env)
    if table is None:
        return spec(name_of(env, "an environment"), options), None
    if options.get("max_steps") is not None:
        table.max_steps = table.usual_max_steps = None
    # Errors and notes quote the spec, so they are taken from a short one.
    with table.in_a_file() as brief:
        notes = _native.Session(spec(brief, options)).notes
    return spec(table.written_out(), options), table.notes + notes


def limit_of(name: str, given: object) -> int | None:
    """Gymnasium and PettingZoo both write -1 for no limit."""
    if given is None or given == -1:
        return None
    limit = count(name, given)
    if limit == 0:
        raise ValueError(f"`{name}` is 0; give at least 1, or -1 for no limit")
    return limit


def next_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
