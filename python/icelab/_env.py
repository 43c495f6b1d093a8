"""One episode at a time, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._episode import RENDER_FPS, RENDER_MODES, Limited, Observation, next_seed
from ._foreign import Foreign
from ._settings import Named, Pathlike


class Env(Limited, gymnasium.Env[Observation, int]):
    """Any environment, or a game against an `opponent`. `options` are the keys of its spec.

    `info["action_mask"]` has a 1 for each legal action: after truncation too, for bootstrapping.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self,
        env: Pathlike | Foreign,
        *,
        opponent: Pathlike | Named | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: object,
    ) -> None:
        self._open(env, options, opponent, render_mode, 1, max_episode_steps)
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """With `options={"position": text}`, the episode begins there."""
        super().reset(seed=seed)
        self._session.reset(next_seed(self.np_random))
        options = options or {}
        if options.keys() & {"low", "high"} and self._session.step_time:
            raise ValueError('starts have no `low` or `high` here; give options={"position": ...}')
        if "position" in options:
            self._session.set_position(str(options["position"]))
        self._show()
        return self._session.observe(), {"action_mask": self._session.mask()}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        outcome = self._play(action)
        self._show()
        return self._session.observe(), *outcome, {"action_mask": self._session.mask()}

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal, under the name that sb3-contrib looks for."""
        return self._session.mask().astype(np.bool_)

    def render(self) -> Any:  # noqa: ANN401
        return self._picture()
