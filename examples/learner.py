"""A learner of your own: every-visit Monte Carlo control (Sutton and Barto, section 5.4).

python examples/learner.py
"""

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

import icelab


class MonteCarlo:
    def __init__(
        self,
        observation_space: Discrete[np.int64],
        action_space: Discrete[np.int64],
        rng: np.random.Generator,
        epsilon: float = 0.2,
        gamma: float = 0.95,
    ) -> None:
        self.rng = rng
        self.epsilon = epsilon
        self.gamma = gamma
        self.q = np.zeros((observation_space.n, action_space.n))
        self.visits = np.zeros(self.q.shape, np.int64)
        self.episode: list[icelab.Step] = []

    def act(self, observation: int, mask: NDArray[np.int8], explore: bool) -> int:
        actions = np.flatnonzero(mask)
        if not explore or self.rng.random() >= self.epsilon:
            values = self.q[observation, actions]
            actions = actions[values == values.max()]
        return int(actions[self.rng.integers(len(actions))])

    def learn(self, step: icelab.Step) -> None:
        self.episode.append(step)
        g = 0.0
        while self.episode and (step.terminated or step.truncated):
            s, a, reward, *_ = self.episode.pop()
            g = reward + self.gamma * g
            self.visits[s, a] += 1
            self.q[s, a] += (g - self.q[s, a]) / self.visits[s, a]

    def state(self) -> dict[str, NDArray[np.number]]:
        return {"q": self.q, "visits": self.visits}

    def load_state(self, arrays: dict[str, NDArray[np.number]]) -> None:
        self.q[:] = arrays["q"]
        self.visits[:] = arrays["visits"]


if __name__ == "__main__":
    run = icelab.train(env="frozen-lake", learner=MonteCarlo, settings={"train.episodes": 20_000})
    print(icelab.compare([run, "random", "optimal"]))
