"""Many episodes at once, stepped in Rust."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import vector
from gymnasium.utils.seeding import np_random
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._episode import RENDER_FPS, Limited, next_seed
from ._foreign import Foreign
from ._settings import Named, Pathlike, count

Array: TypeAlias = NDArray[Any]


class VectorEnv(Limited, vector.VectorEnv[Array, ArrayLike, Array]):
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
        env: Pathlike | Foreign,
        num_envs: int = 1,
        *,
        opponent: Pathlike | Named | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: object,
    ) -> None:
        if render_mode == "human":
            raise ValueError("many episodes cannot be shown as they go; use ansi or rgb_array")
        self._open(env, options, opponent, render_mode, 1, max_episode_steps)
        self.num_envs = count("num_envs", num_envs)
        self._batch = _native.Batch(self._session, self.num_envs)
        observation, action = self._spaces()
        self.single_observation_space, self.single_action_space = observation, action
        self.observation_space = vector.utils.batch_space(observation, self.num_envs)
        self.action_space = vector.utils.batch_space(action, self.num_envs)
        self._everyone = np.ones(self.num_envs, np.bool_)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """With `options={"reset_mask": mask}`, only the episodes that it marks begin anew.

        With a list of seeds, each episode begins as that of an `Env` does with its own.
        """
        mask = (options or {}).get("reset_mask")
        chosen = self._everyone if mask is None else self._checked(mask)
        seeds = self._seed(seed)
        if mask is None:
            stepped = self._batch.reset(next_seed(self.np_random))
        if mask is not None or isinstance(seed, Sequence | np.ndarray):
            starts: list[int | None] = [None] * self.num_envs
            for index in np.flatnonzero(chosen):
                own = seeds[index]
                starts[index] = next_seed(self.np_random if own is None else np_random(own)[0])
            stepped = self._batch.reset_some(starts)
        return self._observations(stepped[0]), self._info(stepped[1])

    def _checked(self, mask: ArrayLike) -> Array:
        flags = np.asarray(mask)
        if flags.dtype != np.bool_ or flags.shape != (self.num_envs,):
            kind = ValueError if flags.dtype == np.bool_ else TypeError
            given = f"{flags.dtype} of shape {flags.shape}"
            raise kind(f"`reset_mask` is {given}; give {self.num_envs} bools")
        return flags

    def _seed(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        """Seeds all that follows, and gives each episode's own seed, where it has one."""
        if not isinstance(seed, Sequence | np.ndarray):
            super().reset(seed=None if seed is None else count("seed", seed))
            return [None] * self.num_envs
        seeds = [None if each is None else count("seed", each) for each in seed]
        if len(seeds) != self.num_envs:
            raise ValueError(f"`seed` has {len(seeds)} seeds; give one, or {self.num_envs}")
        if given := [each for each in seeds if each is not None]:
            self.np_random = np.random.default_rng(given)
        return seeds

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        numbers = np.asarray(actions)
        if numbers.dtype.kind not in "iu" or numbers.ndim != 1:
            given = f"{numbers.dtype} of shape {numbers.shape}"
            raise TypeError(f"the actions are {given}; give {self.num_envs} whole numbers")
        numbers = np.require(numbers, np.int64, "A")
        observations, masks, rewards, terminated, truncated = self._batch.step(numbers)
        return self._observations(observations), rewards, terminated, truncated, self._info(masks)

    def _observations(self, numbers: Array) -> Array:
        return numbers.astype(self.observation_space.dtype, copy=False)

    def _info(self, masks: Array) -> dict[str, Any]:
        return {"action_mask": masks, "_action_mask": self._everyone.copy()}

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode is None:
            return None
        return tuple(self._batch.render(self.render_mode == "rgb_array"))
