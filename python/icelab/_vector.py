"""Many episodes at once, stepped in Rust."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import vector
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._episode import RENDER_FPS, Episode, next_seed
from ._settings import Named, Pathlike, count

Array: TypeAlias = NDArray[Any]


class VectorEnv(Episode, vector.VectorEnv[Array, ArrayLike, Array]):
    """`num_envs` episodes of what `Env` gives, stepped on one thread with the GIL released.

    An episode that has ended begins anew at its next step, which ignores its action.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["ansi", "rgb_array"],
        "render_fps": RENDER_FPS,
        "autoreset_mode": vector.AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        env: Pathlike,
        num_envs: int = 1,
        *,
        opponent: Pathlike | Named | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: object,
    ) -> None:
        if render_mode == "human":
            raise ValueError("many episodes cannot be shown as they go; use ansi or rgb_array")
        self._open(env, options, opponent, render_mode, players=1)
        if max_episode_steps is not None:
            self._open(self._spec_within(max_episode_steps), {}, opponent, render_mode, players=1)
        self.num_envs = count("num_envs", num_envs)
        self._batch = _native.Batch(self._session, self.num_envs)
        observation, action = self._spaces()
        self.single_observation_space, self.single_action_space = observation, action
        self.observation_space = vector.utils.batch_space(observation, self.num_envs)
        self.action_space = vector.utils.batch_space(action, self.num_envs)
        self._everyone = np.ones(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("episodes reset themselves here, so `reset_mask` has no use")
        super().reset(seed=None if seed is None else count("seed", seed))
        observations, masks, *_ = self._batch.reset(next_seed(self.np_random))
        return observations, self._info(masks)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        numbers = np.asarray(actions)
        if numbers.dtype.kind not in "iu" or numbers.ndim != 1:
            given = f"{numbers.dtype} of shape {numbers.shape}"
            raise TypeError(f"the actions are {given}; give {self.num_envs} whole numbers")
        numbers = np.require(numbers, np.int64, "A")
        observations, masks, rewards, terminated, truncated = self._batch.step(numbers)
        return observations, rewards, terminated, truncated, self._info(masks)

    def _info(self, masks: Array) -> dict[str, Any]:
        return {"action_mask": masks, "_action_mask": self._everyone.copy()}

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(self._batch.render(self.render_mode == "rgb_array"))
