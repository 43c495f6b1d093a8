"""Two-player games, for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from pettingzoo import AECEnv

from ._episode import RENDER_FPS, RENDER_MODES, Episode, Picture, limit_of, next_seed
from ._settings import Pathlike


class GameEnv(Episode, AECEnv[str, dict[str, Any], int | None]):
    """Any game, between `player_0`, who is X, and `player_1`. `options` are the keys of its spec.

    An observation holds the board as `observation`, and an `action_mask`. An illegal move raises
    ValueError and changes nothing. A game is truncated after `max_cycles` pairs of moves.
    """

    def __init__(
        self,
        game: Pathlike,
        *,
        render_mode: str | None = None,
        max_cycles: int | None = None,
        **options: object,
    ) -> None:
        self.max_cycles = limit_of("max_cycles", max_cycles)
        self._open(game, options, None, render_mode, players=2)
        self.metadata = {
            "name": self._session.name,
            "render_modes": RENDER_MODES,
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = ["player_0", "player_1"]
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in self.possible_agents:
            board, action = self._spaces()
            mask = spaces.Box(0, 1, (int(action.n),), np.int8)
            self.observation_spaces[agent] = spaces.Dict(observation=board, action_mask=mask)
            self.action_spaces[agent] = action
        self._rng = np_random()[0]
        self._begin()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np_random(seed)[0]
        self._begin()
        self._show()

    def _begin(self) -> None:
        self._session.reset(next_seed(self._rng))
        self._moves = 0
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._session.side]

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self.possible_agents:
            raise ValueError(f"there is no agent {agent!r}; use one of {self.possible_agents}")
        side, mask = self.possible_agents.index(agent), self._session.mask()
        if side != self._session.side:
            mask.fill(0)
        return {"observation": self._session.observe(side), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if not self.agents:
            raise ValueError("the game is over; call reset")
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        _, is_over, is_truncated = self._play(action)
        self._moves += 1
        self._show()
        if is_over:
            result = self._session.total_reward
            self.rewards = dict(zip(self.agents, [result, 0.0 - result], strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif is_truncated or (self.max_cycles and self._moves >= 2 * self.max_cycles):
            self.truncations = dict.fromkeys(self.agents, True)
        self.agent_selection = self.agents[self._session.side]

    def render(self) -> Picture | None:
        return self._picture()

    def close(self) -> None:
        pass
